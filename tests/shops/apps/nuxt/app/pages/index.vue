<template>
  <NuxtLink to="/tickets?day=saturday">Buy a ticket</NuxtLink>
</template>
