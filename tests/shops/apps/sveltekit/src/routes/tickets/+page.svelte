<script>
  import { enhance } from "$app/forms";

  const { data } = $props();
</script>

<h1>A ticket for {data.day}</h1>
<form method="post" use:enhance>
  <label>Name <input name="name" /></label>
  <button>Pay</button>
</form>
