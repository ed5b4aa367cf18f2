import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

/** The server's API docs work offline from these files. */
const swagger: Plugin = {
  name: "swagger",
  generateBundle() {
    for (const name of ["swagger-ui-bundle.js", "swagger-ui.css"]) {
      const source = readFileSync(`node_modules/swagger-ui-dist/${name}`);
      this.emitFile({ type: "asset", fileName: `swagger/${name}`, source });
    }
  },
};

export default defineConfig({
  base: "./",
  plugins: [swagger],
  build: { outDir: "../app/somscope_app/static", emptyOutDir: true, assetsInlineLimit: 0 },
});
