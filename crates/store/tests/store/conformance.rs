//! What every engine must do alike.

mod memories;
mod outbox;
mod relations;
mod transactions;

/// Makes a test of each case for each engine. A case that is left out is reported as unused.
macro_rules! on_every_engine {
    ($($module:ident: [$($case:ident),+ $(,)?]),+ $(,)?) => {
        mod sqlite {$($(
            #[tokio::test]
            async fn $case() {
                let crate::database::Sqlite { store, folder: _kept } =
                    crate::database::Sqlite::create().await;
                super::$module::$case(store).await;
            }
        )+)+}

        mod postgres {$($(
            #[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $case() {
                let database = crate::database::Postgres::create().await;
                // Enough for several writers at once, as several replicas would have.
                super::$module::$case(database.open(18).await).await;
            }
        )+)+}
    };
}

on_every_engine! {
    memories: [
        a_memory_reads_back_as_it_was_written,
        a_reader_sees_its_own_and_shared_memories_until_they_expire,
        each_filter_narrows_a_list_and_its_count,
        more_rows_than_one_statement_takes_are_stored_loaded_and_paged,
        an_edit_keeps_earlier_versions_and_moves_the_fingerprint,
        only_a_shared_memory_opens_its_projects_pool,
        a_nul_in_a_filter_is_refused_as_bad_input,
    ],
    relations: [
        a_supersession_holds_for_those_who_see_it_until_undone,
        a_link_is_found_from_both_ends_and_keeps_its_first_strength,
        an_embedding_replaces_the_last_and_changes_the_index_mark,
        erasing_a_memory_leaves_only_a_blank_receipt,
        a_receipt_is_its_owners_until_it_is_pruned,
        runs_are_paged_newest_first,
        tenants_are_listed_in_the_order_of_their_bytes,
        a_setting_keeps_its_last_value,
    ],
    outbox: [
        a_lease_keeps_others_off_until_it_runs_out,
        sweeps_take_the_tenants_in_turn,
        finished_work_moves_on_to_the_next_step,
        work_that_changed_under_its_lease_runs_again,
        failed_work_waits_and_then_comes_due,
        parked_work_is_reported_and_rests_until_unparked,
        stored_memories_are_queued_in_pages_unless_embedded,
        queue_depths_cover_every_step_for_one_tenant_or_all,
    ],
    transactions: [
        a_write_shows_only_once_committed_and_then_to_open_readers,
        a_failed_statement_quotes_no_text_and_forbids_the_commit,
        one_transaction_visits_tenants_in_ascending_order,
        a_tenants_writers_take_turns_however_they_entered_it,
        rival_workers_never_hold_the_same_work,
        workers_racing_editors_neither_deadlock_nor_miss_a_change,
        an_abandoned_session_leaves_nothing_behind,
        everyone_who_asks_first_gets_the_same_epoch,
        a_lone_process_leads_until_it_stops,
        a_ping_fails_once_the_store_is_closed,
    ],
}
