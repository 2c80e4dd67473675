//! Finds whose credential a request to the admin API carries.

use super::exchange::Edge;
use crate::engine::base::failure::Failure;
use crate::engine::credentials::bearer::bearer_token;
use crate::engine::edge::access::Access;
use crate::engine::edge::api::Route;
use crate::engine::protocol::timing::MAX_SNAPSHOT_AGE;
use crate::engine::settings::team::Team;
use crate::platform::runtime::{now, sleep};

/// A token is first looked for in the edge's copy of the catalog, so that wrong ones cannot load the Directory.
pub async fn access(edge: &Edge, route: &Route<'_>) -> Result<Access, Failure> {
    let (secrets, header) = (edge.isolate.secrets()?, edge.request().header("authorization"));
    let token = bearer_token(header.as_deref())?;
    if secrets.admin.matches(token) {
        return Ok(Access::AdminToken);
    }
    if secrets.reader.as_ref().is_some_and(|it| it.matches(token)) {
        return Ok(Access::ReadToken);
    }
    let catalogs = edge.catalogs();
    let Some(made_at) = Team::version_in(token) else {
        return Ok(Access::in_catalog(&*catalogs.recent().await?, route, token, now())?);
    };
    let began = now();
    // A token that is newer than the copy was made a moment ago, through another isolate.
    if catalogs.usable().await?.version < made_at {
        sleep(MAX_SNAPSHOT_AGE).await;
    }
    let mut catalog = catalogs.usable().await?;
    // It may have been revoked since an old copy was made.
    if !catalogs.is_confirmed(began) && catalog.team().grant_for(token).is_some() {
        catalog = catalogs.latest().await?;
    }
    Ok(Access::in_catalog(&catalog, route, token, now())?)
}
