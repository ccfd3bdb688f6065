//! Addresses and variables. Opening a bucket makes no request, and these tests do nothing more.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nearmiss_bucket::Bucket;

use crate::assert_fails_with;

const GOOGLE: [(&str, &str); 2] =
    [("GOOGLE_BEARER_TOKEN", "token"), ("GOOGLE_BASE_URL", "http://127.0.0.1:1")];
const AZURE: [(&str, &str); 3] = [
    ("AZURE_STORAGE_ACCOUNT_NAME", "account"),
    ("AZURE_STORAGE_ACCOUNT_KEY", "a2V5"),
    ("AZURE_STORAGE_ENDPOINT", "http://127.0.0.1:1"),
];
const S3: [(&str, &str); 3] = [
    ("AWS_ACCESS_KEY_ID", "key"),
    ("AWS_SECRET_ACCESS_KEY", "key"),
    ("AWS_ENDPOINT_URL", "http://127.0.0.1:1"),
];

fn cache_of(scheme: &str, changes: &[(&str, &str)]) -> nearmiss_index::Result<PathBuf> {
    let cache = crate::cache();
    let folder = [("NEARMISS_CACHE", cache.path().to_str().unwrap())];
    let variables = HashMap::<_, _>::from_iter([&GOOGLE[..], &AZURE, &S3, &folder, changes].concat());
    let variables = variables.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned()));
    let bucket = Bucket::new(Path::new(&format!("{scheme}://code/index")), variables)?;
    Ok(bucket.into_directory().root().strip_prefix(&cache).unwrap().to_owned())
}

#[test]
fn bad_settings_name_their_fix() {
    for (scheme, name, value, advice) in [
        ("ftp", "", "", "gs://BUCKET/PREFIX or az://CONTAINER/PREFIX"),
        ("gs", "GOOGLE_BEARER_TOKEN", "", "set GOOGLE_APPLICATION_CREDENTIALS"),
        ("gs", "GOOGLE_BEARER_TOKEN", "a\nb", "stray character"),
        ("gs", "GOOGLE_BASE_URL", "127.0.0.1:1", "GOOGLE_BASE_URL must be"),
        ("gs", "GOOGLE_APPLICATION_CREDENTIALS", "{}", "the path of a key's file"),
        ("gs", "GOOGLE_SERVICE_ACCOUNT_KEY", "\"{}\"", "without quotes"),
        ("gs", "GOOGLE_SERVICE_ACCOUNT_KEY", "{}", "the GOOGLE_ settings cannot be used"),
        ("az", "AZURE_STORAGE_ACCOUNT_NAME", "", "AZURE_STORAGE_ACCOUNT_NAME must be"),
        ("az", "AZURE_STORAGE_ACCOUNT_KEY", "", "set AZURE_STORAGE_ACCOUNT_KEY"),
        ("az", "AZURE_STORAGE_ACCOUNT_KEY", "!", "the AZURE_ settings cannot be used"),
        ("az", "AZURE_STORAGE_ENDPOINT", "http://me@127.0.0.1:1", "AZURE_STORAGE_ENDPOINT must be"),
    ] {
        assert_fails_with(cache_of(scheme, &[(name, value)]), advice);
    }
}

#[test]
fn half_of_an_azure_login_does_not_fall_back_to_the_metadata_address() {
    let half = [
        ("AZURE_STORAGE_ACCOUNT_KEY", ""),
        ("AZURE_CLIENT_ID", "client"),
        ("AZURE_TENANT_ID", "tenant"),
        ("AZURE_CREDENTIAL_TYPE", "auto"),
    ];
    assert_fails_with(cache_of("az", &half), "there are no credentials");
}

#[test]
fn each_store_has_its_own_cache_and_that_of_s3_keeps_its_name() {
    let other_account = cache_of("az", &[("AZURE_STORAGE_ACCOUNT_NAME", "other")]).unwrap();
    let [s3, google, azure] = ["s3", "gs", "az"].map(|scheme| cache_of(scheme, &[]).unwrap());
    assert!(s3.to_str().unwrap().starts_with("code-d10d1b62-"), "{s3:?}");
    assert_eq!(HashSet::from([s3, google, azure, other_account]).len(), 4);
}
