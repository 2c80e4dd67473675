<a href="/tickets?day=saturday">Buy a ticket</a>
<!-- SvelteKit's project template puts this attribute on the body. -->
<a href="/tickets?day=sunday" data-sveltekit-preload-data="hover">Sunday</a>
