# Prometheus rules for Anteroom. docs/guides/monitoring.md says how to load them, and docs/reference/monitoring.md what each means.
groups:
  - name: anteroom
    rules:
      # The event is open, people wait, and nobody has got in for two minutes.
      - record: event:anteroom_stalled
        expr: |
          anteroom_waiting > 0
            and increase(anteroom_admitted_total[2m]) == 0
            and ignoring (state) anteroom_state{state="open"} == 1

      # The event's own cap is reached, or that of its pool.
      - record: event:anteroom_full
        expr: |
          anteroom_active + anteroom_browsing >= anteroom_max_active
            or max without (pool) (
              anteroom_pool_share and ignoring (event) anteroom_pool_active >= anteroom_pool_max_active
            )

      - alert: AnteroomScrapeFails
        expr: up{job="anteroom"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Prometheus cannot read Anteroom's metrics at {{ $labels.instance }}
          description: No other alert can fire meanwhile. Check the token, and run anteroom doctor.

      - alert: AnteroomRoomDown
        expr: anteroom_room_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The Room of {{ $labels.event }} does not answer
          description: Nobody new can join or get in. Visitors keep their places. Look at the Worker's logs.

      - alert: AnteroomPoolDown
        expr: anteroom_pool_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The pool {{ $labels.pool }} does not answer
          description: Nobody new gets into any of its events. Look at the Worker's logs.

      - alert: AnteroomBoardDown
        expr: anteroom_board_up == 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: The board {{ $labels.board }} does not answer
          description: Scores cannot be written. Look at the Worker's logs.

      - alert: AnteroomNobodyGetsIn
        expr: event:anteroom_stalled unless event:anteroom_full
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} wait for {{ $labels.event }}, and nobody is getting in"
          description: It is open and under its cap. The event's page in Anteroom's dashboard says what holds people back.

      - alert: AnteroomStuckAtCap
        expr: event:anteroom_stalled and event:anteroom_full
        for: 13m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.event }} is full, and nobody has got in for 15 minutes"
          description: Sessions are not ending. Release them after checkout, shorten them, or raise maxActive.

      - alert: AnteroomOriginDown
        expr: |
          (sum without (code) (increase(anteroom_refusals_total{code="origin_unreachable"}[2m])) >= 3)
            / sum without (class) (increase(anteroom_origin_responses_total[2m]))
            > 0.5
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The origin cannot be reached for most requests to {{ $labels.event }}
          description: Those who get in see an error. Pause the event until the origin is back.

      # An origin that cannot be reached counts as 5xx too, and has the alert above.
      - alert: AnteroomOriginErrors
        expr: |
          (
            sum without (class) (increase(anteroom_origin_responses_total{class="5xx"}[2m]))
              - sum without (code) (increase(anteroom_refusals_total{code="origin_unreachable"}[2m]))
              >= 3
          )
            / sum without (class) (increase(anteroom_origin_responses_total[2m]))
            > 0.05
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: The origin answers {{ $value | humanizePercentage }} of the requests to {{ $labels.event }} with 5xx
          description: It may be overloaded. Lower ratePerMinute or maxActive, or turn pacing on.

      - alert: AnteroomWebhookOff
        expr: anteroom_webhook_up == 0
        labels: { severity: warning }
        annotations:
          summary: The webhook of {{ $labels.event }} is switched off, because its receiver answered 410
          description: No reminder is offered or sent. Put the receiver right, and resume the deliveries.
