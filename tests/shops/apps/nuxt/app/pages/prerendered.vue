<template>
  <!-- A click would share a prefetch that is under way, and its test would depend on timing. -->
  <NuxtLink to="/tickets/prerendered" no-prefetch>Buy a ticket</NuxtLink>
</template>
