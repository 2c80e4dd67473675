<script>
  import { page } from "$app/state";
</script>

<h1>Thank you, {page.url.searchParams.get("name")}</h1>
