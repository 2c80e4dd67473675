"use client";

import { AnteroomClient } from "anteroom/client";
import { useRouter } from "next/navigation";

/**
 * Lets a shopper who has changed their mind give their slot to the next visitor.
 * @param {{event: string}} props
 */
export function LeaveButton({ event }) {
  const router = useRouter();
  async function leave() {
    await new AnteroomClient({ event }).leave();
    router.push("/");
  }
  return <button onClick={leave}>Leave without a ticket</button>;
}
