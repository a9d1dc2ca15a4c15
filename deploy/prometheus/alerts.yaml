# Name this file under rule_files. After an edit: promtool test rules deploy/prometheus/alerts.test.yaml
groups:
  - name: decloak
    rules:
      - alert: DecloakLagging
        # More than five minutes of work at the stage's present rate, which a stopped stage makes zero.
        expr: sum by (stage) (decloak_lag) > 100 + 300 * sum by (stage) (rate(decloak_records_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage is {{ $value }} records behind.

      - alert: DecloakStageAbsent
        # Workers report their own lag, so a stage that has none reports no lag at all.
        expr: >-
          absent(decloak_lag{stage="match"})
          or absent(decloak_lag{stage="filter"})
          or absent(decloak_lag{stage="classify"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker holds a partition of the {{ $labels.stage }} stage.

      - alert: DecloakRecordsLost
        # Not increase(): a worker often finds the loss as it starts, before it is first scraped.
        expr: >-
          sum by (stage) (decloak_lost_records_total
          - (decloak_lost_records_total offset 1h <= decloak_lost_records_total or 0 * decloak_lost_records_total)) > 0
        labels: {severity: critical}
        annotations:
          summary: Retention deleted {{ $value }} records before the {{ $labels.stage }} stage read them.

      - alert: DecloakTopicDeleted
        expr: sum(increase(decloak_deleted_topics_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: A topic was deleted while workers used it. Their logs name it.

      - alert: DecloakDeadLetters
        expr: >-
          sum by (stage) (rate(decloak_records_total{outcome="dead"}[10m]))
          > 0.01 * sum by (stage) (rate(decloak_records_total{outcome=~"passed|dead"}[10m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.stage }} stage refuses over 1% of its records. See `decloak dead list`.
