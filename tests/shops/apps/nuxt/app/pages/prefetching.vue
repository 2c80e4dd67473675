<template>
  <NuxtLink to="/tickets/prerendered">Buy a ticket</NuxtLink>
</template>
