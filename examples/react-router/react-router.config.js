/** @type {import("@react-router/dev/config").Config} */
export default {
  ssr: true,
  // With `ORIGIN`, the server sees its own host, and refuses a form from any other unless it is
  // listed here. These are the shop's public host, and `anteroom dev` on any port.
  allowedActionOrigins: ["shop.example.com", "127.0.0.*"],
};
