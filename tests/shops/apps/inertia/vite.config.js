export default {
  build: { rolldownOptions: { input: "main.jsx", output: { entryFileNames: "main.js" } } },
};
