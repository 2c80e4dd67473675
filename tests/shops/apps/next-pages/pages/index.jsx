import Link from "next/link";

export default function Home() {
  return <Link href="/tickets?day=saturday">Buy a ticket</Link>;
}
