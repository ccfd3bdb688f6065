import { defineConfig } from "vite";

const proxy = { "^/(api|auth)/": { target: process.env.NEARMISS_SERVER, changeOrigin: true } };

export default defineConfig({
  // Relative, so that the server's <base> puts the page under any path prefix.
  base: "./",
  worker: { format: "es" },
  build: { modulePreload: false },
  server: { proxy },
});
