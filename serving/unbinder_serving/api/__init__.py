"""Every operation. The command line, the HTTP service and the review app parse, call these, and format.

Each imports the heavy parts that it needs when it is called, so that a run starts quickly.
"""

from unbinder_serving.api.coding import code_document, codebook, coder_agreement, document_coding
from unbinder_serving.api.collection import (
    add_files,
    apply,
    export,
    export_search,
    fields,
    refresh,
    report,
    run,
    search,
    status,
)
from unbinder_serving.api.copies import duplicates
from unbinder_serving.api.discovery import cluster_names, clusters, discover, name_cluster, nearest_clusters
from unbinder_serving.api.emails import join_people, messages, part_person, people
from unbinder_serving.api.files import pack, parse, restore, run_alone, tables, write_overlay
from unbinder_serving.api.forgetting import forget, restore_forgotten
from unbinder_serving.api.labelling import (
    export_label_studio,
    export_labels,
    import_label_studio,
    import_labels,
    labels_waiting,
    names_in_use,
    rename,
    sample,
    try_rules,
    undo,
)
from unbinder_serving.api.machine import bento, demo, doctor, download
from unbinder_serving.api.page_labels import confirm_document, document_confirmation, label_pages, suggest_page_label
from unbinder_serving.api.queues import (
    QueueItem,
    RedactionQueue,
    coded_queue,
    coding_audit_queue,
    coding_queue,
    disputed_queue,
    draw_document_audit,
    page_audit_queue,
    page_items,
    page_queue,
    redaction_queue,
    region_queue,
)
from unbinder_serving.api.records import record_checks, record_kinds, records
from unbinder_serving.api.redactions import (
    add_redaction,
    apply_redaction_labels,
    doubtful_redactions,
    page_redactions,
    recode_redaction,
    remove_redaction,
    unexplained_pages,
)
from unbinder_serving.api.region_labels import RegionEdit, RegionFault, RegionFaults, edit_regions, suggest_regions
from unbinder_serving.api.training import (
    TRAINERS,
    code_texts,
    evaluate_pages,
    evaluate_regions,
    topics,
    train_codes,
    train_pages,
    train_regions,
    train_values,
    withdraw_model,
)
from unbinder_serving.api.values import (
    audit_items,
    audit_marks,
    correct_value,
    doubtful_values,
    draw_audit,
    evaluate_values,
    mark_audit,
    misfit_values,
    untaught_values,
    value_audits,
    value_rows,
    withdraw_value,
    write_audit,
    write_value_queue,
)
