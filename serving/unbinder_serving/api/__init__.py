"""Every operation. The command line, the HTTP service and the review app parse, call these, and format.

Each imports the heavy parts that it needs when it is called, so that a run starts quickly.
"""

from unbinder_serving.api.collection import (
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
from unbinder_serving.api.emails import join_people, messages, part_person, people
from unbinder_serving.api.files import pack, parse, restore, run_alone, tables
from unbinder_serving.api.forgetting import forget, restore_forgotten
from unbinder_serving.api.labelling import (
    clusters,
    discover,
    export_label_studio,
    export_labels,
    import_label_studio,
    import_labels,
    labels_waiting,
    name_cluster,
    rename,
    sample,
    try_rules,
)
from unbinder_serving.api.machine import bento, demo, doctor, download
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
    correct_value,
    doubtful_values,
    draw_audit,
    evaluate_values,
    mark_audit,
    misfit_values,
    value_audits,
    value_rows,
    withdraw_value,
    write_audit,
    write_value_queue,
)
