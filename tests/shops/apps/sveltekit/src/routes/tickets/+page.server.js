import { redirect } from "@sveltejs/kit";

export function load({ url }) {
  return { day: url.searchParams.get("day") };
}

export const actions = {
  async default({ request }) {
    const name = (await request.formData()).get("name");
    redirect(303, `/thanks?${new URLSearchParams({ name })}`);
  },
};
