document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

window.SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  docExpansion: "none",
  tagsSorter: "alpha",
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
});
