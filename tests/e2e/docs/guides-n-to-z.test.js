// The code blocks of these pages work.

import { testPages } from "./pages.js";

testPages((name) => name >= "n");
