<script>
  import { onMount } from "svelte";

  const { children } = $props();
  onMount(() => void (window.hydrated = true));
</script>

{@render children()}
