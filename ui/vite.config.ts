import { defineConfig } from "vite";

export default defineConfig({
  logLevel: "warn",
  build: {
    // The content security policy allows no data: addresses.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    target: "safari16",
  },
});
