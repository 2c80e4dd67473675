export const metadata = { title: "Summer tickets" };

/** @param {{children: import("react").ReactNode}} props */
export default function Layout({ children }) {
  return (
    <html lang="en">
      <head>
        {/* `addScript` reaches only guarded pages, and a link from the home page loads no new HTML. */}
        <script src="/_anteroom/shop.js" />
      </head>
      <body>{children}</body>
    </html>
  );
}
