import { index, route } from "@react-router/dev/routes";

export default [
  index("routes/home.jsx"),
  route("tickets", "routes/checkout.jsx"),
  route("tickets/orders/:id", "routes/confirmation.jsx"),
];
