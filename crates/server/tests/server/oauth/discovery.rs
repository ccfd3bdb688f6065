//! Finding the OAuth server, and registering with it.

use serde_json::json;

use super::agent::{REDIRECT, URL, call, error_of, json_of, register, scene};
use crate::provider::Scene;
use crate::site::Site;

#[test]
fn a_refusal_leads_to_the_metadata() {
    let Scene { site, .. } = &scene();
    let challenge = format!(r#"Bearer resource_metadata="{URL}/.well-known/oauth-protected-resource/mcp""#);
    for reply in [site.send_bare("GET", "mcp", &[], ""), call(site, "nmt_wrong"), call(site, "nmt_agent_x")] {
        assert_eq!(reply.status(), 401);
        assert_eq!(reply.headers()["www-authenticate"], challenge);
    }
    assert_eq!(site.send_bare("GET", "api/v1/sources", &[], "").headers()["www-authenticate"], "Bearer");

    let get = |name| site.send_bare("GET", &format!(".well-known/{name}"), &[], "");
    let resource = json_of(&get("oauth-protected-resource/mcp"));
    assert_eq!(resource["resource"], format!("{URL}/mcp"));
    assert_eq!(resource["authorization_servers"], json!([URL]));
    let server = json_of(&get("oauth-authorization-server"));
    assert_eq!(server["issuer"], URL);
    assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    for other in ["oauth-protected-resource/other", "oauth-authorization-server/other", "other"] {
        assert_eq!(get(other).status(), 404, "{other}");
    }
}

#[test]
fn under_a_prefix_the_metadata_is_at_the_root_and_below_the_prefix() {
    let url = format!("{URL}/code");
    let scene =
        Scene::configured("", &format!("url = {url:?}"), |settings| settings.path_prefix = "/code".into());
    let root = scene.site.server.url().strip_suffix("code/").unwrap().to_owned();
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let mcp = format!("{url}/mcp");
    let documents = [
        (".well-known/oauth-protected-resource/code/mcp", "resource", &mcp),
        ("code/.well-known/oauth-protected-resource/mcp", "resource", &mcp),
        (".well-known/oauth-authorization-server/code", "issuer", &url),
        ("code/.well-known/openid-configuration", "issuer", &url),
    ];
    for (path, field, value) in documents {
        let text = client.get(root.clone() + path).call().unwrap().body_mut().read_to_string().unwrap();
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap()[field], *value, "{path}");
    }
    let challenge = format!(r#"Bearer resource_metadata="{url}/.well-known/oauth-protected-resource/mcp""#);
    assert_eq!(call(&scene.site, "").headers()["www-authenticate"], challenge);
}

#[test]
fn without_a_provider_there_is_no_oauth() {
    let by_token = Site::seeing("*");
    for site in [&Site::new(), &by_token] {
        for path in [
            ".well-known/oauth-protected-resource",
            ".well-known/oauth-protected-resource/mcp",
            ".well-known/oauth-authorization-server",
            ".well-known/openid-configuration",
            "mcp/.well-known/oauth-authorization-server",
            "mcp/.well-known/openid-configuration",
            "auth/agent/authorize",
        ] {
            assert_eq!(site.send_bare("GET", path, &[], "").status(), 404, "{path}");
        }
        assert_eq!(register(site, &json!({"redirect_uris": [REDIRECT]})).status(), 404);
    }
    assert_eq!(call(&by_token, "nmt_agent_x").headers()["www-authenticate"], "Bearer");
}

#[test]
fn registers_public_clients_with_their_safe_addresses() {
    let Scene { site, .. } = &scene();
    let safe = [
        "http://localhost:8787/callback",
        "http://127.0.0.1:33418",
        "http://[::1]/",
        "https://editor.example/redirect",
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "com.example.app:/callback",
    ];
    let others = [
        "http://other.example/",
        "http://localhost.other.example/",
        "https://code.example@other.example/",
        "https://other.example/#fragment",
        "javascript:alert(1)",
        "data:text/html,a",
        "file:///a",
        "microsoft-edge:https://other.example",
        "/relative",
    ];
    let client = json!({
        "redirect_uris": ([&safe[..], &others].concat()), "token_endpoint_auth_method": "client_secret_post",
        "grant_types": ["authorization_code", "refresh_token"], "application_type": "native", "scope": null,
    });
    let registered = json_of(&register(site, &client));
    assert_eq!(registered["redirect_uris"], json!(safe));
    assert_eq!(registered["token_endpoint_auth_method"], "none");

    let refusal = |client| error_of(&register(site, &client));
    assert_eq!(refusal(json!({"redirect_uris": others})), "400 invalid_redirect_uri");
    assert_eq!(refusal(json!({"redirect_uris": vec![REDIRECT; 100]})), "400 invalid_redirect_uri");
    assert_eq!(refusal(json!({"redirect_uris": REDIRECT})), "400 invalid_client_metadata");
    assert_eq!(refusal(json!({"client_name": "n".repeat(17 << 10)})), "413 too_large");
}
