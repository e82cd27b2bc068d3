window.SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", docExpansion: "none", validatorUrl: null });
