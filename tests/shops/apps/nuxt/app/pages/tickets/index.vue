<script setup>
const { data } = await useFetch("/api/tickets", { query: useRoute().query });
</script>

<template>
  <h1>A ticket for {{ data?.day }}</h1>
</template>
