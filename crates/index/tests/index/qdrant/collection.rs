//! Making the collection, and making it again.

use std::time::Duration;

use futures::future::join_all;
use itertools::Itertools as _;
use qdrant_client::qdrant::{
    DeleteFieldIndexCollectionBuilder, OptimizersConfigDiffBuilder, UpdateCollectionBuilder,
    payload_index_params::IndexParams,
};
use scrubjay_core::{
    ErrorKind, Vector,
    embedder::Embedding,
    index::{Entry, Index as _, Scope},
    text::query_terms,
};
use tokio::time::{sleep, timeout};

use super::Collection;
use crate::support::*;

const INDEXED: &str = "expires_at handles holds_from kind memory occurred_at pool project recorded_at retired_at tags tenant";

async fn indexed_fields(collection: &Collection) -> String {
    collection.info().await.payload_schema.keys().sorted().join(" ")
}

#[tokio::test]
#[ignore = "needs Qdrant"]
async fn the_collection_is_partitioned_by_tenant_and_quantised() {
    let collection = Collection::new();
    collection.index().stamp().await.unwrap();
    let info = collection.info().await;
    let tenant = info.payload_schema["tenant"].params.clone().unwrap().index_params;
    assert!(matches!(tenant, Some(IndexParams::KeywordIndexParams(params)) if params.is_tenant()));
    let config = info.config.unwrap();
    let graphs = config.hnsw_config.unwrap();
    assert_eq!((graphs.m, graphs.payload_m), (Some(0), Some(16)));
    assert!(config.quantization_config.is_some());
}

#[tokio::test]
#[ignore = "needs Qdrant"]
async fn a_half_made_collection_is_finished() {
    let collection = Collection::new();
    collection.index().set_stamp("filled").await.unwrap();
    let request = DeleteFieldIndexCollectionBuilder::new(&collection.name, "tags").wait(true);
    collection.operator().delete_field_index(request).await.unwrap();
    assert_ne!(indexed_fields(&collection).await, INDEXED);

    assert_eq!(collection.index().stamp().await.unwrap().as_deref(), Some("filled"));
    assert_eq!(indexed_fields(&collection).await, INDEXED);
}

#[tokio::test]
#[ignore = "needs Qdrant"]
async fn replicas_make_the_collection_at_once_and_again_when_it_is_dropped() {
    let collection = Collection::new();
    let replicas = [(); 4].map(|()| collection.index());
    for _ in 0..2 {
        let version = |number| [angled(entry(number, &["acorn"]), &[0.0])];
        join_all(replicas.iter().zip(1..).map(|(index, number)| put(index, version(number)))).await;
        assert_eq!(numbers(&by_angle(&replicas[0], &scope(), 10).await), [4, 3, 2, 1]);
        assert_eq!(indexed_fields(&collection).await, INDEXED);
        assert_eq!(replicas[1].stamp().await.unwrap(), None);
        replicas[2].set_stamp("filled").await.unwrap();
        collection.delete().await;
    }
}

#[tokio::test]
#[ignore = "needs Qdrant"]
async fn a_replica_that_missed_the_drop_adds_its_model_again() {
    let collection = Collection::new();
    let unaware = collection.index();
    put(&unaware, [angled(entry(1, &["acorn"]), &[0.0])]).await;
    collection.delete().await;
    collection.index().stamp().await.unwrap();
    put(&unaware, [angled(entry(2, &["acorn"]), &[0.0])]).await;
    assert_eq!(numbers(&by_angle(&unaware, &scope(), 10).await), [2]);
}

#[tokio::test]
#[ignore = "needs Qdrant"]
async fn a_search_or_a_stamp_that_finds_the_collection_gone_fails_once() {
    let collection = Collection::new();
    let index = collection.index();
    index.set_stamp("filled").await.unwrap();

    collection.delete().await;
    let error = index.match_terms(&scope(), &query_terms("acorn"), 10).await.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unavailable);
    assert_eq!(by_words(&index, &scope(), "acorn", 10).await, []);

    collection.delete().await;
    assert_eq!(index.set_stamp("filled").await.unwrap_err().kind, ErrorKind::Unavailable);
    assert_eq!(index.stamp().await.unwrap(), None);
}

/// Small collections are never optimised, so the other tests see only plain segments.
#[tokio::test]
#[ignore = "needs Qdrant"]
async fn answers_survive_the_building_of_graphs_and_quantised_vectors() {
    let collection = Collection::new();
    let (index, model) = (collection.index(), model("wave", 32));
    let vector = |number: u32| {
        Vector::quantize(&(1..=32).map(|axis| ((number * axis) as f32).sin()).collect_vec())
    };
    let memory = |number: u32| Entry {
        pool: pool(["user:ann", "user:bob"][number as usize % 2]),
        embedding: Some(Embedding { model: model.clone(), vectors: vec![vector(number)] }),
        ..entry(number, &[&format!("acorn word{}", number % 7)])
    };
    put(&index, (1..=300).map(memory)).await;
    let observe = async |scope: Scope| {
        let by_vector = index.match_vector(&scope, &model, &vector(10), 5).await.unwrap();
        (by_words(&index, &scope, "acorn word3", 5).await, by_vector)
    };
    let before = observe(scope()).await;

    let eager = OptimizersConfigDiffBuilder::default().indexing_threshold(1);
    let request = UpdateCollectionBuilder::new(&collection.name).optimizers_config(eager);
    collection.operator().update_collection(request).await.unwrap();
    // Each point has a sparse vector and a dense one.
    let optimised = async {
        while collection.info().await.indexed_vectors_count < Some(600) {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(Duration::from_secs(120), optimised).await.unwrap();
    assert_eq!(observe(scope()).await, before);

    put(&index, [entry(10, &["beech"])]).await;
    assert_eq!(observe(scope()).await.1[..4], before.1[1..]);
}
