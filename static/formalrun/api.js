// The API's reference page.
const reference = document.getElementById("reference");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  validatorUrl: null, // by default it would send the schema's address to another host
  defaultModelsExpandDepth: -1,
});
