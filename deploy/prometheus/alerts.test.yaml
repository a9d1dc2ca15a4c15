rule_files: [alerts.yaml]
tests:
  - name: a stopped stage lags, and a busy one with the same lag does not
    interval: 1m
    input_series:
      - {series: 'decloak_lag{stage="match"}', values: 5000x20}
      - {series: 'decloak_lag{stage="filter"}', values: 5000x20}
      - {series: 'decloak_records_total{stage="match", outcome="passed"}', values: 0+6000x20}
      - {series: 'decloak_records_total{stage="filter", outcome="passed"}', values: 7x20}
    promql_expr_test:
      - expr: count by (alertname, stage) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="DecloakLagging", stage="filter"}', value: 1}
          - {labels: '{alertname="DecloakStageAbsent", stage="classify"}', value: 1}

  - name: loss that precedes the first scrape is seen, for an hour
    interval: 1m
    input_series:
      - {series: 'decloak_lost_records_total{stage="match"}', values: 10x90}
      - {series: 'decloak_lost_records_total{stage="filter"}', values: 0x90}
    alert_rule_test:
      - alertname: DecloakRecordsLost
        eval_time: 2m
        exp_alerts:
          - exp_labels: {stage: match, severity: critical}
            exp_annotations: {summary: Retention deleted 10 records before the match stage read them.}
      - {alertname: DecloakRecordsLost, eval_time: 70m, exp_alerts: []}

  - name: dead letters count as a share, and a deleted topic at once
    interval: 1m
    input_series:
      - {series: 'decloak_records_total{stage="match", outcome="passed"}', values: 0+100x20}
      - {series: 'decloak_records_total{stage="match", outcome="dead"}', values: 0+5x20}
      - {series: 'decloak_records_total{stage="filter", outcome="passed"}', values: 0+1000x20}
      - {series: 'decloak_records_total{stage="filter", outcome="dead"}', values: 0+5x20}
      - {series: decloak_deleted_topics_total, values: 0x18 1 1}
    promql_expr_test:
      - expr: count by (alertname, stage) (ALERTS{alertstate="firing", alertname!="DecloakStageAbsent"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="DecloakDeadLetters", stage="match"}', value: 1}
          - {labels: '{alertname="DecloakTopicDeleted"}', value: 1}
