const place = document.getElementById("api-docs");

// Without the cookie, a request that is tried here acts as the token that was given, as a script's would.
SwaggerUIBundle({
  domNode: place,
  url: place.dataset.schema,
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  syntaxHighlight: false,
  requestInterceptor: (request) => Object.assign(request, { credentials: "omit" }),
});
