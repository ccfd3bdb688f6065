//! What a listing of GitHub or GitLab adds, leaves out and keeps, and which webhooks ask for one.

use std::sync::{Arc, Mutex};

use nearmiss_sources::hosts::{self, HostSelector};
use nearmiss_testkit::{Edit, Fault, Flavour, Listed, MockHost, Response, Server};
use serde_json::{Value, json};

use crate::scene::{Scene, not_found, ok};
use crate::webhook::signed;
use crate::{selector, token_file};

#[test]
fn a_disabled_repository_is_left_out_with_one_note_and_many_need_confirmation() {
    let (scene, disabled) = (Scene::new(), Arc::new(Mutex::new(vec![5])));
    let repository = nearmiss_testkit::BareRepository::create(scene.folder.path().join("code"));
    let (url, shared) = (repository.file_url(), disabled.clone());
    let server = Server::start(move |_| {
        let describe = |id| {
            let is_disabled = shared.lock().unwrap().contains(&id);
            json!({"id": id, "full_name": format!("acme/r{id}"), "clone_url": url, "disabled": is_disabled})
        };
        Some(ok((1..=5).map(describe).collect()))
    });
    let notes =
        |outcomes: Vec<String>| Vec::from_iter(outcomes.into_iter().filter(|it| !it.contains("Read(")));
    let added = scene.add_host(selector(&format!("github:{}/acme", server.url())));
    assert_eq!(notes(added), [r#"host/r5: LeftOut("GitHub has disabled it")"#]);
    assert!(notes(scene.sync()).is_empty());
    *disabled.lock().unwrap() = vec![2, 3, 4, 5];
    assert!(notes(scene.sync())[0].contains("no longer lists 3 of its 4"));
    assert_eq!(scene.catalog().repository_names().count(), 4);
    *disabled.lock().unwrap() = vec![4, 5];
    assert_eq!(notes(scene.sync()), [r#"host/r4: LeftOut("GitHub has disabled it")"#]);
    assert_eq!(scene.catalog().repository_names().count(), 3);
}

#[test]
fn the_limit_without_a_token_is_named_and_a_token_lifts_it_at_once() {
    let (scene, host) = (Scene::new(), MockHost::start(Flavour::GitHub));
    host.add(Listed::new(1, "tool"));
    scene.add_host(selector(&host.selector()));
    let limited = Response::new(403, r#"{"message":"API rate limit exceeded for 192.0.2.1."}"#);
    host.state().fault = Some((1, Fault::ReplyOnce(limited)));
    for _ in 0..2 {
        let message = scene.sync().remove(0);
        assert!(message.contains("60 requests") && message.contains("GITHUB_ENTERPRISE_TOKEN"), "{message}");
    }
    let token = token_file(scene.folder.path(), "hush");
    assert_eq!(scene.add_host(HostSelector { token, ..selector(&host.selector()) })[0], "host: Read(0)");
}

#[test]
fn only_a_new_renamed_or_changed_repository_has_its_owner_listed() {
    let (scene, host) = (Scene::new(), MockHost::start(Flavour::GitHub));
    host.add(Listed::new(1, "tool")).commit("main", &[Edit::Write("a", "text")]);
    host.add(Listed::new(2, "sandbox"));
    scene.add_host(HostSelector { exclude: vec!["sand*".into()], ..selector(&host.selector()) });
    let catalog = scene.catalog();
    for (event, id, name, expected) in [
        ("push", 1, "Acme/tool", &["host/tool"][..]),
        ("push", 2, "acme/sandbox", &[]),
        ("push", 3, "acme/new", &["host"]),
        ("push", 3, "acme-labs/new", &[]),
        ("push", 1, "acme/renamed", &["host", "host/tool"]),
        ("repository", 1, "acme/tool", &["host", "host/tool"]),
        ("repository", 1, "buyer/tool", &["host", "host/tool"]),
        ("repository", 2, "acme/sandbox", &["host"]),
    ] {
        let body = json!({"action": "archived", "repository": {"id": id, "full_name": name}});
        let push = signed(("x-github-event", event), "x-hub-signature-256", &body).unwrap();
        assert!(catalog.concerned_by(&push).iter().map(|it| &it.name).eq(expected), "{event} {name}");
    }
}

/// A GitLab that has these routes below its API, and no others.
fn gitlab(routes: Value) -> (Server, HostSelector) {
    let server = Server::start(move |request| {
        Some(routes.get(&request.url.path()["/api/v4".len()..]).cloned().map_or_else(not_found, ok))
    });
    let selector = selector(&format!("gitlab:{}/acme", server.url()));
    (server, selector)
}

fn names(selector: &HostSelector) -> Vec<String> {
    hosts::list(selector).unwrap().into_iter().map(|repository| repository.name).collect()
}

#[test]
fn gitlab_projects_without_code_to_fetch_are_left_out() {
    let (_server, selector) = gitlab(json!({"/groups/acme/projects": [
        {"id": 1, "path_with_namespace": "acme/kept", "marked_for_deletion_on": null},
        {"id": 2, "path_with_namespace": "acme/going", "marked_for_deletion_on": "2020-04-03"},
        {"id": 3, "path_with_namespace": "acme/older", "marked_for_deletion_at": "2020-04-03"},
        {"id": 4, "path_with_namespace": "acme/wiki", "repository_access_level": "disabled"},
    ]}));
    assert_eq!(names(&selector), ["kept"]);
    // These descriptions are the short ones, which do not mark forks.
    let message = hosts::list(&HostSelector { forks: false, ..selector }).unwrap_err().to_string();
    assert!(message.contains("GITLAB_TOKEN"), "{message}");
}

#[test]
fn a_private_gitlab_profile_is_listed_through_the_tokens_memberships() {
    let (_server, selector) = gitlab(json!({"/users/acme/projects": [], "/projects": [
        {"id": 1, "path_with_namespace": "acme/diary"}, {"id": 2, "path_with_namespace": "other/tool"},
    ]}));
    assert!(hosts::list(&selector).unwrap_err().to_string().contains("if the profile is private"));
    let scene = Scene::new();
    assert_eq!(
        names(&HostSelector { token: token_file(scene.folder.path(), "hush"), ..selector }),
        ["diary"]
    );
}

#[test]
fn a_catalog_without_the_newer_fields_is_read() {
    let source = json!({
        "kind": "host", "branches": [], "memory": {"retry_at": 0, "needs_token": true},
        "selector": {
            "kind": "github", "address": "https://github.com", "owner": "acme", "include": [], "exclude": [],
            "forks": true, "archived": true, "token": null,
        },
    });
    let origin: nearmiss_sources::catalog::Origin = serde_json::from_value(source.clone()).unwrap();
    assert_eq!(serde_json::to_value(origin).unwrap(), source);
}
