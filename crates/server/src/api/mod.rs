//! The routes under `/api/v1`. Their OpenAPI description is made from the same list.

mod browse;
mod grep;
mod navigate;
mod search;
mod sources;
mod webhook;

use std::sync::Arc;

use axum::routing::get;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa::openapi::path::Parameter;
use utoipa::openapi::{ContentBuilder, Ref, RefOr, Required, ResponseBuilder, Schema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::Service;
use crate::error::ApiError;

/// On one page.
const MOST_RESULTS: usize = 1000;

#[derive(OpenApi)]
#[openapi(
    info(title = "nearmiss", description = "Code search that forgives typos."),
    // Relative to the description, so that it holds under any path prefix.
    servers((url = "../..")),
    components(schemas(ApiError))
)]
struct Description;

pub fn router() -> Router<Arc<Service>> {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(search::search))
        .routes(routes!(search::suggest))
        .routes(routes!(search::examples))
        .routes(routes!(grep::grep))
        .routes(routes!(browse::tree))
        .routes(routes!(browse::file))
        .routes(routes!(browse::raw))
        .routes(routes!(browse::symbols))
        .routes(routes!(browse::paths))
        .routes(routes!(navigate::definitions))
        .routes(routes!(navigate::references))
        .routes(routes!(sources::sources))
        .routes(routes!(sources::revisions))
        .routes(routes!(sources::left_out))
        .routes(routes!(webhook::webhook))
        .split_for_parts();
    let error = ContentBuilder::new().schema(Some(Ref::from_schema_name("ApiError"))).build();
    let error = ResponseBuilder::new().description("An error").content("application/json", error).build();
    for path in description.paths.paths.values_mut() {
        for operation in path.get.iter_mut().chain(&mut path.post) {
            operation.responses.responses.insert("default".to_owned(), error.clone().into());
            operation.parameters.iter_mut().flatten().for_each(forbid_empty);
        }
    }
    router.route("/api/v1/openapi.json", get(Json(description)))
}

/// An empty parameter counts as absent, which a required one may not be.
fn forbid_empty(parameter: &mut RefOr<Parameter>) {
    if let RefOr::T(Parameter { required: Required::True, schema: Some(schema), .. }) = parameter
        && let RefOr::T(Schema::Object(text)) = schema
    {
        text.min_length = Some(1);
    }
}
