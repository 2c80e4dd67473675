<script setup>
onNuxtReady(() => (window.hydrated = true));
</script>

<template>
  <NuxtPage />
</template>
