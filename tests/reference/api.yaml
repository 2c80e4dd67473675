# What the OpenAPI file says beyond the schemas that schemas.rs derives. `make fmt` merges the two
# into docs/reference/openapi.yaml. This is OpenAPI with three shorthands:
#
#   schemas/Event         A `$ref` to that component. So are responses/…, parameters/… and headers/….
#   json: SCHEMA          The `content` of a body that is always application/json.
#   problems: [404, 503]  More `responses`: Unavailable for 503, and Problem for any other status.
#
# The paths must be those of the route table, which also says who may call each staff route.
# tests/e2e/ops/openapi.test.js checks the Worker's answers against the result.

openapi: 3.1.0
info:
  title: Anteroom
  version: "1"
  summary: A virtual waiting room.
  description: >
    Clients must tolerate new fields and new enum values, and treat tickets and session ids as
    opaque. Every path outside /_anteroom/ belongs to the origin; gate.md says how the gate treats it.
    A browser's navigation gets a page in place of any problem, with the same status.
  license: { name: MIT, identifier: MIT }
servers:
  - url: /_anteroom
tags:
  - { name: Public, description: Needs no credentials. }
  - { name: Visitors, description: Queueing and sessions. Never cached. }
  - { name: Operators, description: Settings and control. }
  - { name: Pools, description: Events that share one capacity. }
  - { name: Boards, description: Live leaderboards. }
  - { name: Files, description: What browsers load. }

paths:
  /v1/events/{event}:
    parameters: [parameters/event]
    get:
      operationId: getSummary
      tags: [Public]
      summary: Get an event's public summary
      security: []
      responses:
        "200": { description: The summary. It may be cached briefly., json: schemas/Summary }
      problems: [404, 503]

  /v1/events/{event}/page:
    parameters: [parameters/event]
    get:
      operationId: getPageText
      tags: [Public]
      summary: The waiting page's wording and theme, for a page of your own
      security: []
      parameters: [parameters/lang]
      responses:
        "200": { description: "Cacheable, and readable from any origin.", json: schemas/PageText }
      problems: [404, 503]

  /v1/jwks.json:
    get:
      operationId: getKeys
      tags: [Public]
      summary: The public keys that verify tokens
      security: []
      responses:
        "200": { description: A JWK Set., json: schemas/Keys }
      problems: [503]

  /v1/events/{event}/join:
    parameters: [parameters/event]
    post:
      operationId: join
      tags: [Visitors]
      summary: Join the queue. A visitor who already has a live ticket keeps their place
      security: [{}, ticket: [], ticketCookie: []]
      requestBody: { json: schemas/Application }
      responses: { "200": responses/Standing }
      problems: [400, 403, 404, 409, 413, 429, 503]

  /v1/events/{event}/status:
    parameters: [parameters/event]
    get:
      operationId: getStatus
      tags: [Visitors]
      summary: "Get the visitor's status. With `cursor` or `waitMs`, this is a long poll"
      security: [ticket: [], ticketCookie: []]
      parameters:
        - name: cursor
          in: query
          description: The last revision seen.
          schema: { type: integer, minimum: 0 }
        - name: waitMs
          in: query
          description: "How long to wait for a change. More than 25,000 counts as 25,000."
          schema: { type: integer, minimum: 0 }
      responses: { "200": responses/Standing }
      problems: [400, 401, 404, 503]

  /v1/events/{event}/stream:
    parameters: [parameters/event]
    get:
      operationId: openStream
      tags: [Visitors]
      summary: Standings as server-sent events
      security: [ticket: [], ticketCookie: []]
      responses:
        "200":
          description: Each `data` is a standing, and each `id` its revision.
          content: { text/event-stream: {} }
      problems: [400, 401, 404, 503]

  /v1/events/{event}/socket:
    parameters: [parameters/event]
    get:
      operationId: openSocket
      tags: [Visitors]
      summary: Standings over a WebSocket
      description: The ticket may also be offered as a subprotocol, beside `anteroom`.
      security: [ticket: [], ticketCookie: []]
      responses:
        "101": { description: Each message is a standing. }
      problems: [401, 403, 404, 426, 503]

  /v1/events/{event}/wait:
    parameters: [parameters/event, parameters/return]
    get:
      operationId: wait
      tags: [Visitors]
      summary: "The waiting page, for a site that is not behind the Worker"
      security: [{}, ticketCookie: []]
      responses:
        "302": responses/Onward
        "403": responses/WaitingPage
        "429": responses/WaitingPage
        "503":
          description: The queue cannot be reached.
          content:
            text/html: {}
            application/problem+json:
              schema: schemas/Problem
      problems: [400, 404]

  /v1/events/{event}/choose:
    parameters: [parameters/event, parameters/return]
    get:
      operationId: choose
      tags: [Visitors]
      summary: A page on which a visitor chooses among the open events in this event's pool
      security: []
      responses:
        "429": { description: The page. It takes no place., content: { text/html: {} } }
      problems: [400, 404, 503]

  /v1/events/{event}/enter:
    parameters: [parameters/event, parameters/return]
    get:
      operationId: enter
      tags: [Visitors]
      summary: Collect a free slot
      description: "The gate sets a cookie and redirects here. A visitor who sends that cookie back joins the queue, if they have no ticket yet. Clients do not need to call this route."
      security: [{}, ticketCookie: []]
      responses:
        "302": responses/Onward
        "429": responses/WaitingPage
      problems: [400, 404, 503]
    post: &enter-with-form
      tags: [Visitors]
      summary: Collect a free slot for a form. The body is ignored
      security: [{}, ticketCookie: []]
      responses:
        "303": responses/Onward
        "307": responses/Onward
        "429": responses/WaitingPage
      problems: [400, 404, 503]
    put: *enter-with-form
    patch: *enter-with-form
    delete: *enter-with-form

  /v1/keepalive:
    post:
      operationId: keepAlive
      tags: [Visitors]
      summary: Renew a session if it is due for renewal. shop.js calls this route
      description: "Renews the session of `event` if that is given. Otherwise it renews the session of the event that guards `page`, or failing that the visitor's latest session."
      security: [{}, tokenCookie: []]
      parameters:
        - { name: event, in: query, schema: { type: string } }
        - { name: page, in: query, schema: { type: string } }
      responses:
        "200":
          description: There is a session. A fresh token is set as a cookie.
          json:
            type: object
            required: [nextRenewalMs]
            properties:
              nextRenewalMs: schemas/Count
        "204": { description: There is no session. }
      problems: [503]

  /v1/events/{event}/renew:
    parameters: [parameters/event]
    post:
      operationId: renew
      tags: [Visitors]
      summary: Get a fresh token for a live session
      security: [token: [], tokenCookie: []]
      responses: { "200": responses/Standing }
      problems: [401, 403, 404, 503]

  /v1/events/{event}/session:
    parameters: [parameters/event]
    get:
      operationId: getSession
      tags: [Visitors]
      summary: Ask whether a token's session is live
      security: [token: [], tokenCookie: []]
      responses:
        "200": { description: The session is live., json: schemas/Session }
      problems: [401, 404, 503]

  /v1/events/{event}/leave:
    parameters: [parameters/event]
    post:
      operationId: leave
      tags: [Visitors]
      summary: End the session and free its slot
      security: [token: [], tokenCookie: []]
      responses:
        "204": { description: Done. Safe to repeat. }
      problems: [401, 403, 404, 503]

  /v1/events/{event}/notify:
    parameters: [parameters/event]
    get:
      operationId: getContact
      tags: [Visitors]
      summary: Get the contact to which this ticket's reminders go
      security: [ticket: [], ticketCookie: []]
      responses:
        "200": { description: The contact. It is empty if there is none., json: schemas/Contact }
      problems: [401, 404, 409, 503]
    post:
      operationId: notify
      tags: [Visitors]
      summary: "Ask for reminders, if the event has a webhook"
      security: [ticket: [], ticketCookie: []]
      requestBody: { required: true, json: schemas/Contact }
      responses:
        "204": { description: Stored in place of any earlier contact. }
      problems: [400, 401, 403, 404, 409, 413, 503]

  /v1/events/{event}/move:
    parameters: [parameters/event]
    post:
      operationId: offerMove
      tags: [Visitors]
      summary: Make a link that takes this place to another device
      security: [ticket: [], ticketCookie: []]
      requestBody: { json: schemas/MoveOrder }
      responses:
        "200": { description: The place stays where it is until the link is used., json: schemas/Link }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/events/{event}/code:
    parameters: [parameters/event]
    post:
      operationId: sendCode
      tags: [Visitors]
      summary: Submit an access code from the waiting page's form
      security: []
      parameters: [parameters/return]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: schemas/NamedCode
      responses: { "303": responses/Onward }
      problems: [400, 403, 404, 413, 503]

  /v1/events/{event}/link:
    parameters: [parameters/event]
    get:
      operationId: showLink
      tags: [Visitors]
      summary: The page for a pass or a move link. Opening it does not use the link up
      security: []
      parameters:
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: return, in: query, schema: { type: string } }
      responses:
        "200": { description: A page with a button., content: { text/html: {} } }
      problems: [400, 404, 410, 503]
    post:
      operationId: useLink
      tags: [Visitors]
      summary: Use a pass or a move link. The link's page submits this request
      security: []
      parameters:
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: return, in: query, schema: { type: string } }
      responses:
        "303": { description: "To the wait page, with the ticket in its cookie." }
        "307": { description: "To the same URL, with a cookie that the browser must send back." }
      problems: [400, 403, 404, 409, 410, 503]

  /v1/admin/me:
    get:
      operationId: getMe
      tags: [Operators]
      summary: What this token may do
      responses:
        "200": { description: The token's name and role., json: schemas/Me }
      problems: [401, 403, 503]

  /v1/admin/tokens:
    get:
      operationId: listTokens
      tags: [Operators]
      summary: The named tokens
      responses:
        "200": { description: "The tokens, without their secrets.", json: schemas/Tokens }
      problems: [401, 403, 503]
    post:
      operationId: createToken
      tags: [Operators]
      summary: Make a named token
      requestBody: { json: schemas/Grant }
      responses:
        "200": { description: The token is shown only this once., json: schemas/NewToken }
      problems: [400, 401, 403, 409, 413, 503]

  /v1/admin/tokens/{name}:
    parameters: [{ name: name, in: path, required: true, schema: { type: string } }]
    delete:
      operationId: revokeToken
      tags: [Operators]
      summary: Revoke a named token
      responses:
        "204": { description: Revoked. }
      problems: [400, 401, 403, 404, 503]

  /v1/admin/staff:
    get:
      operationId: listStaff
      tags: [Operators]
      summary: The roles of those who sign in through Cloudflare Access
      responses:
        "200": { description: "The roles, by email address.", json: schemas/Staff }
      problems: [401, 403, 503]

  /v1/admin/staff/{email}:
    parameters: [{ name: email, in: path, required: true, schema: { type: string }, example: ana@example.com }]
    put:
      operationId: putStaff
      tags: [Operators]
      summary: Give someone a role, or replace theirs
      requestBody: { required: true, json: schemas/StaffRole }
      responses:
        "200": { description: Their role., json: schemas/StaffRole }
      problems: [400, 401, 403, 409, 413, 503]
    delete:
      operationId: removeStaff
      tags: [Operators]
      summary: Take someone's role away
      responses:
        "204": { description: Removed. }
      problems: [400, 401, 403, 404, 503]

  /v1/admin/subjects/{sub}:
    parameters: [parameters/sub]
    delete:
      operationId: eraseMember
      tags: [Operators]
      summary: Erase a member from every event, board, contact list and audit entry
      responses:
        "204": { description: The member's id and contact have been erased everywhere. Safe to repeat. }
        "202": { description: The erasure continues in the background. The audit log gets an `erase` entry when it has finished. }
      problems: [400, 401, 403, 503]

  /v1/admin/audit:
    get:
      operationId: getAudit
      tags: [Operators]
      summary: Read the audit log
      parameters:
        - { name: event, in: query, schema: schemas/Id }
        - { name: pool, in: query, schema: schemas/Id }
        - { name: board, in: query, schema: schemas/Id }
        - { name: origins, in: query, schema: { type: boolean, default: true } }
        - { name: before, in: query, description: The `next` value from the previous page., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000 } }
        - parameters/format
      responses:
        "200":
          description: Newest first. A Link header names the next page.
          content:
            application/json:
              schema: schemas/Audit
            text/csv: {}
      problems: [400, 401, 403, 503]

  /v1/admin/stats:
    get:
      operationId: getAllStats
      tags: [Operators]
      summary: The counts of many events
      parameters:
        - { name: events, in: query, description: "Event ids, separated by commas.", schema: { type: string } }
      responses:
        "200": { description: "The counts, by event id. An event whose Room did not respond has null.", json: schemas/AllStats }
      problems: [401, 403, 503]

  /v1/admin/events:
    get:
      operationId: listEvents
      tags: [Operators]
      summary: Every event's settings
      responses:
        "200": { description: The events., json: schemas/Events }
      problems: [401, 403, 503]

  /v1/admin/events/{event}:
    parameters: [parameters/event]
    get:
      operationId: getEvent
      tags: [Operators]
      summary: An event's settings
      responses: { "200": responses/Event }
      problems: [401, 403, 404, 503]
    put:
      operationId: putEvent
      tags: [Operators]
      summary: Create an event, or replace its settings
      parameters: [parameters/ifMatch, parameters/ifNoneMatch, parameters/dryRun]
      requestBody: { required: true, json: schemas/CompleteSettings }
      responses:
        "200": responses/Event
        "202": responses/EventPending
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    patch:
      operationId: patchEvent
      tags: [Operators]
      summary: Change some settings
      description: An origin may change `stock` alone, and is shown only `id` and `stock`.
      parameters: [parameters/ifMatch, parameters/dryRun]
      requestBody: { required: true, json: schemas/SettingsPatch }
      responses:
        "200": { description: "The settings, without their secrets.", json: schemas/PatchedEvent }
        "202":
          description: The change is stored, and the Room has yet to confirm it.
          json: schemas/PatchedEvent
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    delete:
      operationId: deleteEvent
      tags: [Operators]
      summary: Remove an event and its queue
      parameters: [parameters/ifMatch, parameters/dryRun]
      responses:
        "204": { description: Removed. }
      problems: [400, 401, 403, 404, 412, 503]

  /v1/admin/events/{event}/stats:
    parameters: [parameters/event]
    get:
      operationId: getStats
      tags: [Operators]
      summary: The event's counts
      responses: { "200": responses/Stats }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/history:
    parameters: [parameters/event]
    get:
      operationId: getHistory
      tags: [Operators]
      summary: What happened in each minute
      parameters:
        - name: minutes
          in: query
          schema: { type: integer, minimum: 1, maximum: 10080, default: 180 }
        - parameters/format
      responses:
        "200":
          description: Oldest first. Minutes in which nothing happened are left out.
          content:
            application/json:
              schema: schemas/History
            text/csv: {}
      problems: [400, 401, 403, 404, 503]

  /v1/admin/events/{event}/report:
    parameters: [parameters/event]
    get:
      operationId: getReport
      tags: [Operators]
      summary: The report of the sale so far
      parameters: [parameters/format]
      responses:
        "200":
          description: Since the event was made or last reset.
          content:
            application/json:
              schema: schemas/Report
            text/csv: {}
      problems: [400, 401, 403, 404, 503]

  /v1/admin/events/{event}/visitors/{reference}:
    parameters:
      - parameters/event
      - { name: reference, in: path, required: true, schema: { type: string } }
    get:
      operationId: getVisitor
      tags: [Operators]
      summary: One visitor, by the reference on their page
      responses:
        "200": { description: The visitor's status and history., json: schemas/Visitor }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/passes:
    parameters: [parameters/event]
    post:
      operationId: issuePass
      tags: [Operators]
      summary: Make a link whose holder goes first
      requestBody: { json: schemas/PassOrder }
      responses:
        "200": { description: "The link, which works once.", json: schemas/Link }
      problems: [400, 401, 403, 404, 409, 413, 503]

  /v1/admin/events/{event}/codes:
    parameters: [parameters/event]
    get:
      operationId: exportCodes
      tags: [Operators]
      summary: Every access code, as CSV
      responses:
        "200": { description: The columns are `code` and `uses`., content: { text/csv: {} } }
      problems: [401, 403, 404, 503]
    post:
      operationId: addCodes
      tags: [Operators]
      summary: Generate access codes, or import them
      description: "`dryRun` works only when you import a file."
      parameters: [parameters/dryRun]
      requestBody:
        required: true
        content:
          application/json:
            schema: schemas/CodeOrder
          text/csv:
            schema: { type: string, description: "Up to 1 GiB, all or nothing." }
            example: "code,uses\nFANS-2027,500\n"
      responses:
        "200": { description: The codes are stored., json: schemas/AddedCodes }
      problems: [400, 401, 403, 404, 409, 413, 422, 503]

  /v1/admin/events/{event}/codes/stats:
    parameters: [parameters/event]
    get:
      operationId: countCodes
      tags: [Operators]
      summary: How many access codes there are
      responses:
        "200": { description: "The number of codes, including revoked codes.", json: schemas/AddedCodes }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/codes/lookup:
    parameters: [parameters/event]
    post:
      operationId: lookUpCode
      tags: [Operators]
      summary: An access code and its uses
      requestBody: { json: schemas/NamedCode }
      responses:
        "200": { description: The code., json: schemas/AccessCode }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/admin/events/{event}/codes/revoke:
    parameters: [parameters/event]
    post:
      operationId: revokeCode
      tags: [Operators]
      summary: Refuse an access code from now on
      requestBody: { json: schemas/NamedCode }
      responses:
        "200": { description: The code., json: schemas/AccessCode }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/admin/events/{event}/codes/restore:
    parameters: [parameters/event]
    post:
      operationId: restoreCode
      tags: [Operators]
      summary: Set an access code's number of uses. This also restores a revoked code
      requestBody:
        json:
          $ref: "#/components/schemas/NamedCode"
          properties:
            uses: { type: integer, minimum: 1, maximum: 10000000, default: 1 }
      responses:
        "200": { description: The code., json: schemas/AccessCode }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/admin/events/{event}/codes/refund:
    parameters: [parameters/event]
    post:
      operationId: refundCode
      tags: [Operators]
      summary: Give an access code one of its uses back
      requestBody: { json: schemas/NamedCode }
      responses:
        "200": { description: The code., json: schemas/AccessCode }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/admin/events/{event}/networks:
    parameters: [parameters/event]
    get:
      operationId: listNetworks
      tags: [Operators]
      summary: The networks with the most tickets, and the sweeps
      responses:
        "200": { description: The busiest first., json: schemas/Networks }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/sweeps:
    parameters: [parameters/event]
    post:
      operationId: sweep
      tags: [Operators]
      summary: "Sweep a network, which ends its waiting tickets and refuses its joins"
      parameters: [parameters/dryRun]
      requestBody: { json: schemas/SweepOrder }
      responses:
        "200": { description: The sweep., json: schemas/Sweep }
      problems: [400, 401, 403, 404, 409, 413, 503]

  /v1/admin/events/{event}/sweeps/{sweep}:
    parameters:
      - parameters/event
      - { name: sweep, in: path, required: true, schema: { type: string } }
    delete:
      operationId: liftSweep
      tags: [Operators]
      summary: Lift a sweep
      responses:
        "200": { description: The sweep that was lifted., json: schemas/Sweep }
      problems: [400, 401, 403, 404, 503]

  /v1/admin/events/{event}/preview:
    parameters: [parameters/event]
    post:
      operationId: previewPage
      tags: [Operators]
      summary: Render the waiting page, with changes that are not saved
      parameters:
        - name: state
          in: query
          schema:
            enum: [scheduled, prequeue, draw, drawn, ranked, queued, paused, restock, admitted, soldOut, closed,
              expired, moved, code, challenge, invite, refused, limited, cookies, unavailable]
        - parameters/lang
        - parameters/new
      requestBody: { json: schemas/SettingsPatch }
      responses:
        "200": { description: The page., json: schemas/Preview }
      problems: [400, 401, 403, 404, 409, 413, 422, 503]

  /v1/admin/events/{event}/readiness:
    parameters: [parameters/event]
    get:
      operationId: getReadiness
      tags: [Operators]
      summary: "Check whether people are getting in, and find likely mistakes"
      responses:
        "200": { description: "The state of the sale, and any findings.", json: schemas/Readiness }
      problems: [401, 403, 404, 503]
    post:
      operationId: checkDraft
      tags: [Operators]
      summary: Find likely mistakes in changes that are not saved yet
      parameters: [parameters/new]
      requestBody: { json: schemas/SettingsPatch }
      responses:
        "200":
          description: The `findings` that the settings alone show, as in `Readiness`.
          json: { type: object, required: [findings], properties: { findings: { type: array } } }
      problems: [400, 401, 403, 404, 409, 413, 422, 503]

  /v1/admin/events/{event}/admit:
    parameters: [parameters/event]
    post:
      operationId: admit
      tags: [Operators]
      summary: Admit visitors in addition to the rate. The cap still applies
      parameters: [parameters/idempotencyKey]
      requestBody: { required: true, json: schemas/AdmitOrder }
      responses: { "200": responses/Stats }
      problems: [400, 401, 403, 404, 413, 422, 503]

  /v1/admin/events/{event}/sessions/{sid}/release:
    parameters: [parameters/event, parameters/sid]
    post:
      operationId: releaseSession
      tags: [Operators]
      summary: Free a slot
      responses: { "200": responses/Stats }
      problems: [400, 401, 403, 404, 503]

  /v1/admin/events/{event}/sessions/{sid}/hold:
    parameters: [parameters/event, parameters/sid]
    post:
      operationId: holdSession
      tags: [Operators]
      summary: Keep a session live through a payment
      requestBody: { required: true, json: schemas/Hold }
      responses: { "200": responses/Stats }
      problems: [400, 401, 403, 404, 413, 503]

  /v1/admin/events/{event}/deliveries:
    parameters: [parameters/event]
    get:
      operationId: listDeliveries
      tags: [Operators]
      summary: Pending, held, failed and recent webhook deliveries
      responses:
        "200": { description: Up to 100 of each., json: schemas/Deliveries }
      problems: [401, 403, 404, 409, 503]

  /v1/admin/events/{event}/deliveries/test:
    parameters: [parameters/event]
    post:
      operationId: sendTest
      tags: [Operators]
      summary: Send a `webhook.test`
      responses: { "202": responses/Queued }
      problems: [401, 403, 404, 409, 503]

  /v1/admin/events/{event}/deliveries/resume:
    parameters: [parameters/event]
    post:
      operationId: resumeDeliveries
      tags: [Operators]
      summary: Switch the webhook on again after a 410, and send what was held
      responses:
        "204": { description: The webhook is on. }
      problems: [401, 403, 404, 409, 503]

  /v1/admin/events/{event}/deliveries/{id}/retry:
    parameters:
      - parameters/event
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      operationId: retryDelivery
      tags: [Operators]
      summary: "Retry a listed delivery now, if its message is still true"
      responses: { "202": responses/Queued }
      problems: [400, 401, 403, 404, 409, 503]

  /v1/admin/events/{event}/subjects/{sub}:
    parameters: [parameters/event, parameters/sub]
    get:
      operationId: getSubject
      tags: [Operators]
      summary: One invited member's place and outcome
      responses: { "200": responses/Member }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/subjects/{sub}/block:
    parameters: [parameters/event, parameters/sub]
    post:
      operationId: blockSubject
      tags: [Operators]
      summary: End a member's place or session, and refuse them
      responses: { "200": responses/Member }
      problems: [401, 403, 404, 503]
    delete:
      operationId: unblockSubject
      tags: [Operators]
      summary: Lift a block
      responses: { "200": responses/Member }
      problems: [401, 403, 404, 503]

  /v1/admin/events/{event}/reset:
    parameters: [parameters/event]
    post:
      operationId: resetEvent
      tags: [Operators]
      summary: Empty the event, ending every ticket and token
      parameters: [parameters/ifMatch, parameters/dryRun]
      responses:
        "200":
          description: "The event's stats. If the Room did not respond after the reset, the event's settings."
          json: schemas/AfterReset
        "202": responses/EventPending
      problems: [400, 401, 403, 404, 412, 422, 503]

  /v1/admin/pools:
    get:
      operationId: listPools
      tags: [Pools]
      summary: Every pool's settings
      responses:
        "200": { description: The pools., json: schemas/Pools }
      problems: [401, 403, 503]

  /v1/admin/pools/{pool}:
    parameters: [parameters/pool]
    get:
      operationId: getPool
      tags: [Pools]
      summary: A pool's settings
      responses: { "200": responses/Pool }
      problems: [401, 403, 404, 503]
    put:
      operationId: putPool
      tags: [Pools]
      summary: Create a pool, or replace its settings
      parameters: [parameters/ifMatch, parameters/ifNoneMatch, parameters/dryRun]
      requestBody:
        required: true
        json:
          $ref: "#/components/schemas/PoolSettings"
          required: [ratePerMinute]
          examples: [{ title: Arena tour, ratePerMinute: 600, maxActive: 2000, routes: [/checkout/*] }]
      responses:
        "200": responses/Pool
        "202": responses/PoolPending
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    patch:
      operationId: patchPool
      tags: [Pools]
      summary: Change some settings
      parameters: [parameters/ifMatch, parameters/dryRun]
      requestBody:
        required: true
        json: { type: object, description: A JSON merge patch of PoolSettings., examples: [{ state: paused }] }
      responses:
        "200": responses/Pool
        "202": responses/PoolPending
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    delete:
      operationId: deletePool
      tags: [Pools]
      summary: Remove a pool that has no events
      parameters: [parameters/ifMatch, parameters/dryRun]
      responses:
        "204": { description: Removed. }
      problems: [400, 401, 403, 404, 409, 412, 503]

  /v1/admin/pools/{pool}/stats:
    parameters: [parameters/pool]
    get:
      operationId: getPoolStats
      tags: [Pools]
      summary: The pool's counts, and those of each of its events
      responses:
        "200": { description: The current counts., json: schemas/PoolStats }
      problems: [401, 403, 404, 503]

  /v1/admin/pools/{pool}/report:
    parameters: [parameters/pool]
    get:
      operationId: getPoolReport
      tags: [Pools]
      summary: The report of all of the pool's events so far
      parameters: [parameters/format]
      responses:
        "200":
          description: The counts and waits of an event's report, in all and for each event.
          content:
            application/json:
              schema: { type: object, required: [pool, joined, admitted, waitMs, events, estimates, timeline] }
            text/csv: {}
      problems: [400, 401, 403, 404, 503]

  /v1/boards/{board}:
    parameters: [parameters/board]
    get:
      operationId: viewBoard
      tags: [Boards]
      summary: "The top rows. With an invite, also the member's own row"
      security: [{}, invite: [], inviteCookie: []]
      responses:
        "200":
          description: Readable from any origin. Without an invite, cacheable for a second.
          json: schemas/BoardView
      problems: [403, 404, 503]

  /v1/boards/{board}/socket:
    parameters: [parameters/board]
    get:
      operationId: watchBoard
      tags: [Boards]
      summary: A snapshot, then updates, over a WebSocket
      description: The invite may also be offered as a subprotocol, beside `anteroom`.
      security: [{}, invite: [], inviteCookie: []]
      parameters:
        - name: resync
          in: query
          description: Send this when reconnecting after a missed update or a dropped connection. It is used only for statistics.
          schema: { enum: [1] }
      responses:
        "101": { description: boards.md describes the messages. }
      problems: [403, 404, 426, 503]

  /v1/boards/{board}/page:
    parameters: [parameters/board]
    get:
      operationId: getBoardPage
      tags: [Boards]
      summary: A live page, which any site may frame
      security: []
      responses:
        "200": { description: The page., content: { text/html: {} } }
      problems: [404, 503]

  /v1/admin/boards:
    get:
      operationId: listBoards
      tags: [Boards]
      summary: Every board's settings
      responses:
        "200": { description: The boards., json: schemas/Boards }
      problems: [401, 403, 503]

  /v1/admin/boards/{board}:
    parameters: [parameters/board]
    get:
      operationId: getBoard
      tags: [Boards]
      summary: A board's settings
      responses: { "200": responses/Board }
      problems: [401, 403, 404, 503]
    put:
      operationId: putBoard
      tags: [Boards]
      summary: Create a board, or replace its settings
      parameters: [parameters/ifMatch, parameters/ifNoneMatch, parameters/dryRun]
      requestBody:
        required: true
        json:
          $ref: "#/components/schemas/BoardSettings"
          examples: [{ title: Spring league, top: 20, endsAt: "2030-06-01T00:00:00Z" }]
      responses:
        "200": responses/Board
        "202": responses/BoardPending
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    patch:
      operationId: patchBoard
      tags: [Boards]
      summary: Change some settings
      parameters: [parameters/ifMatch, parameters/dryRun]
      requestBody: { required: true, json: schemas/BoardPatch }
      responses:
        "200": responses/Board
        "202": responses/BoardPending
      problems: [400, 401, 403, 404, 409, 412, 413, 422, 503]
    delete:
      operationId: deleteBoard
      tags: [Boards]
      summary: Remove a board and its scores
      parameters: [parameters/ifMatch, parameters/dryRun]
      responses:
        "204": { description: Removed. }
      problems: [400, 401, 403, 404, 409, 412, 503]

  /v1/admin/boards/{board}/stats:
    parameters: [parameters/board]
    get:
      operationId: getBoardStats
      tags: [Boards]
      summary: The board's counts
      responses:
        "200":
          description: The counts. `writes` and the other counts of activity start again from 0 when the board's Durable Object restarts.
          json: schemas/BoardStats
      problems: [401, 403, 404, 503]

  /v1/admin/boards/{board}/scores:
    parameters: [parameters/board]
    get:
      operationId: exportScores
      tags: [Boards]
      summary: Every member, as CSV
      responses:
        "200":
          description: The columns are `rank`, `member`, `name` and `score`.
          content: { text/csv: {} }
      problems: [401, 403, 404, 503]
    post:
      operationId: writeScores
      tags: [Boards]
      summary: Change one score, or import many
      description: "`dryRun` works only when you import a file."
      parameters: [parameters/idempotencyKey, parameters/dryRun]
      requestBody:
        required: true
        content:
          application/json:
            schema: schemas/ScoreWrite
          text/csv:
            schema: { type: string, description: "Up to 1 GiB, all or nothing." }
            example: "member,name,score\n007,Otters,1200\n"
      responses:
        "200": { description: The write is durable., json: schemas/Written }
        "429": responses/TooManyWrites
      problems: [400, 401, 403, 404, 409, 413, 422, 503]

  /v1/admin/boards/{board}/members:
    parameters: [parameters/board]
    get:
      operationId: listMembers
      tags: [Boards]
      summary: Some members in the order of their ranks, with their ids
      parameters:
        - { name: from, in: query, description: The first rank., schema: { type: integer, minimum: 1, maximum: 1000000, default: 1 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 50 } }
      responses:
        "200": { description: The members., json: schemas/Members }
      problems: [400, 401, 403, 404, 503]

  /v1/admin/boards/{board}/members/{member}:
    parameters: [parameters/board, parameters/member]
    get:
      operationId: getMember
      tags: [Boards]
      summary: One member's score and rank
      responses:
        "200": { description: The member., json: schemas/Row }
      problems: [400, 401, 403, 404, 503]
    delete:
      operationId: removeMember
      tags: [Boards]
      summary: Take a member off the board
      responses:
        "204": { description: Done. Safe to repeat. }
        "429": responses/TooManyWrites
      problems: [400, 401, 403, 404, 409, 503]

  /v1/admin/guard:
    get:
      operationId: getGuard
      tags: [Operators]
      summary: Which event guards a URL, and why
      parameters:
        - name: url
          in: query
          required: true
          description: An http(s) URL, or a path on this host.
          schema: { type: string }
          example: /tickets/42
        - name: time
          in: query
          description: The time to check. The default is now.
          schema: schemas/Instant
        - name: method
          in: query
          schema: { type: string, default: GET }
      responses:
        "200":
          description: The guard, and every event whose routes cover the URL, highest first.
          json:
            type: object
            required: [url, time, event, covering]
            properties:
              url: { type: string }
              time: schemas/Instant
              event: { type: [string, "null"] }
              covering:
                type: array
                items:
                  type: object
                  required: [event, priority, route, verdict, sessionsGoOn]
                  properties:
                    event: schemas/Id
                    priority: { type: integer }
                    route: { type: string }
                    verdict: { enum: [guards, outranked, "off", notYet, finished, bypassRoute, bypassExtension] }
                    sessionsGoOn: { type: boolean }
      problems: [400, 401, 403, 503]

  /v1/admin/routes/check:
    post:
      operationId: checkRoutes
      tags: [Operators]
      summary: Whether some events' routes would overlap each other
      description: "This check does not read or change any stored event. It accepts at most 5,000 routes."
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [events]
              properties:
                events:
                  type: array
                  items: schemas/PlannedRoutes
            example: { events: [{ id: spring, routes: [/spring/*] }, { id: summer, routes: [/summer/*] }] }
      responses:
        "204": { description: No two events with the same priority overlap. }
      problems: [400, 401, 403, 409, 413, 503]

  /v1/admin/metrics:
    get:
      operationId: getMetrics
      tags: [Operators]
      summary: Prometheus metrics
      parameters:
        - name: event
          in: query
          description: Only this event. With no parameter, every Room, Pool and Board is called.
          schema: schemas/Id
          example: sale
        - name: pool
          in: query
          description: Only this pool and its events.
          schema: schemas/Id
        - name: board
          in: query
          description: Only this board.
          schema: schemas/Id
          example: league
      responses:
        "200": { description: The text exposition format., content: { text/plain: {} } }
      problems: [401, 403, 404, 503]

  /{file}:
    get:
      operationId: getFile
      tags: [Files]
      summary: A script, style sheet or other file that pages load
      description: The name may hold slashes. The dashboard is `admin/`.
      security: []
      parameters:
        - name: file
          in: path
          required: true
          schema: { type: string }
          example: client.js
      responses:
        "200": { description: The file. }
        "304": { description: It has not changed. }
      problems: [404]

components:
  securitySchemes:
    ticket: { type: apiKey, in: header, name: Anteroom-Ticket }
    ticketCookie: { type: apiKey, in: cookie, name: "anteroom_ticket_{event}" }
    token: { type: apiKey, in: header, name: Anteroom-Token }
    tokenCookie: { type: apiKey, in: cookie, name: "anteroom_token_{event}" }
    invite: { type: apiKey, in: header, name: Anteroom-Invite }
    inviteCookie: { type: apiKey, in: cookie, name: "anteroom_invite_{board}" }
    admin: { type: http, scheme: bearer, description: "ADMIN_TOKEN, or a named token with the route's `x-least-role` or a higher one." }
    reader: { type: http, scheme: bearer, description: "READ_TOKEN, or any named token." }
    origin: { type: http, scheme: bearer, description: The event's or pool's or board's originAccess.secret. }

  parameters:
    event:
      name: event
      in: path
      required: true
      schema: schemas/Id
    pool:
      name: pool
      in: path
      required: true
      schema: schemas/Id
    board:
      name: board
      in: path
      required: true
      schema: schemas/Id
    member:
      name: member
      in: path
      required: true
      description: A member's id, which is their invite's `sub`.
      schema: { type: string }
    format:
      name: format
      in: query
      description: The response format. By default the Accept header decides.
      schema: { enum: [json, csv] }
    ifMatch:
      name: If-Match
      in: header
      description: The ETag of the settings that the change is meant for.
      schema: { type: string }
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: Send `*` to create the item only if it does not exist yet.
      schema: { type: string }
    dryRun:
      name: dryRun
      in: query
      description: "Returns the response that the change would get, without making the change."
      schema: { type: boolean }
    new:
      name: new
      in: query
      description: "The event does not exist yet, and the body has all of its settings."
      schema: { type: boolean }
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: Requests that repeat this key within a day take effect only once.
      schema: { type: string, minLength: 1, maxLength: 255 }
    sid:
      name: sid
      in: path
      required: true
      description: A token's `sid`.
      schema: { type: string }
    sub:
      name: sub
      in: path
      required: true
      description: An invite's `sub`.
      schema: { type: string }
    lang:
      name: lang
      in: query
      description: Languages, as in Accept-Language.
      schema: { type: string }
      example: ko,en
    return:
      name: return
      in: query
      required: true
      description: Where to go once admitted. A path, or for `wait`, a URL on this site or an allowed origin.
      schema: { type: string }
      example: /tickets

  headers:
    Retry-After:
      required: true
      description: Seconds.
      schema: { type: integer }

  responses:
    Problem:
      description: Refused. The `code` says why.
      content:
        application/problem+json:
          schema: schemas/Problem
    Unavailable:
      description: Overloaded, unreachable or not yet set up.
      headers:
        Retry-After: headers/Retry-After
      content:
        application/problem+json:
          schema: schemas/Problem
    WaitingPage:
      description: The waiting page, or one that says why the visitor cannot join.
      headers:
        Retry-After: headers/Retry-After
      content: { text/html: {} }
    Onward:
      description: To `return`, or to a step on the way there.
      headers:
        Location: { required: true, schema: { type: string } }
    Standing:
      description: Where the visitor stands. A new ticket or token is also set as a cookie.
      json: schemas/Standing
    Event: { description: "The settings, without their secrets.", json: schemas/Event }
    EventPending:
      description: The change is stored, and the Room has yet to confirm it.
      json: schemas/Event
    Stats: { description: The event's counts., json: schemas/Stats }
    Queued:
      description: The delivery is due now.
      json: { type: object, required: [id], properties: { id: { type: string } } }
    Member: { description: The member., json: schemas/Member }
    Pool: { description: "The settings, without their secrets.", json: schemas/Pool }
    PoolPending:
      description: The change is stored, and the Pool or one of its Rooms has yet to confirm it.
      json: schemas/Pool
    Board: { description: "The settings, without their secrets.", json: schemas/Board }
    BoardPending:
      description: The change is stored, and the Board has yet to confirm it.
      json: schemas/Board
    TooManyWrites:
      description: Over the board's `writesPerMinute`.
      headers:
        Retry-After: headers/Retry-After
      content:
        application/problem+json:
          schema: schemas/Problem

  schemas:
    Count: { type: integer, minimum: 0 }
    Amount: { type: integer, minimum: 0, maximum: 10000000 }
    Seconds: { type: integer, minimum: 2, maximum: 604800 }
    Millis: { type: [integer, "null"], minimum: 0, description: Null when unknown. }
    Problem:
      type: object
      required: [code, detail]
      properties:
        code: { type: string, description: Stable; api.md lists them., examples: [invalid_ticket] }
        reason: { enum: [code_revoked, code_spent, token_replaced], description: A more specific cause than `code`. }
        detail: { type: string, description: "Names the field or the cause. Several faults in settings have a line each." }
        errors: { type: array, items: { type: string }, description: "Each fault, if settings have more than one." }
        status: { type: integer }

    Application:
      type: object
      additionalProperties: false
      properties:
        invite: { type: string, description: An HS256 JWT made by the shop. }
        code: { type: string, description: An access code. Send an Idempotency-Key with it. }
        turnstile: { type: string, description: The Turnstile widget's token. }

    Session:
      type: object
      required: [sid, sub, via, expiresAt]
      properties:
        via: { type: string, description: "`queue` for a session. Otherwise `off`, `bypass` or `visit`." }
        sid: { type: string }
        sub: { type: string }
        expiresAt: schemas/Instant

    Summary:
      type: object
      required: [id, state, waiting, etaMs, order]
      properties:
        id: schemas/Id
        state: { enum: [scheduled, prequeue, open, paused, closed, "off"] }
        waiting: schemas/Count
        etaMs: schemas/Millis
        order: { enum: [fifo, draw, ranked] }
        title: { type: string }
        message: { type: string }
        stock: schemas/Count
        preQueueAt: schemas/Instant
        drawAt: schemas/Instant
        opensAt: schemas/Instant
        closesAt: schemas/Instant
        codeRequired: { const: true }
        turnstileSiteKey: { type: string }
        draw:
          type: object
          required: [seedHash]
          properties:
            seedHash: { type: string }
            seed: { type: string }
            entrants: schemas/Count

    PageText:
      type: object
      required: [lang, dir, strings]
      properties:
        lang: { type: string, description: The BCP 47 tag of the language that was chosen. }
        dir: { enum: [ltr, rtl], description: The direction in which that language is written. }
        strings: { type: object, additionalProperties: { type: string } }
        title: { type: [string, "null"] }
        logoUrl: { type: [string, "null"] }
        color: { type: [string, "null"] }
        loginUrl: { type: [string, "null"], description: "Where a member signs in. Replace `{return}` with the encoded URL of the page to come back to." }

    Keys:
      type: object
      required: [keys]
      properties:
        keys:
          type: array
          items:
            type: object
            required: [kty, crv, kid, x, "y", alg, use]
            additionalProperties: false
            properties:
              kty: { const: EC }
              crv: { const: P-256 }
              kid: { type: string }
              x: { type: string }
              "y": { type: string }
              alg: { const: ES256 }
              use: { const: sig }

    CompleteSettings:
      $ref: "#/components/schemas/Settings"
      anyOf: [required: [ratePerMinute], required: [pool]]
      description: An unknown field is refused.
      examples:
        - title: Summer tickets
          routes: [/tickets/*]
          ratePerMinute: 600
          maxActive: 2000
          opensAt: "2030-03-01T09:00:00+09:00"
          allowedOrigins: ["https://shop.example.com"]
          cookie: { domain: example.com }
          page: { color: "#0a5", strings: {} }

    SettingsPatch:
      type: object
      description: A JSON merge patch of Settings, in which null restores a default. Its `expected` maps JSON Pointers to the values that it is meant to replace.
      examples: [{ state: paused, message: Back in ten minutes., maxActive: null }]

    Event:
      $ref: "#/components/schemas/Settings"
      required: [id, routes, state]
      properties:
        id: schemas/Id

    PatchedEvent:
      description: An operator gets the whole `Event`, and an origin only `id` and `stock`.
      $ref: "#/components/schemas/Settings"
      required: [id]
      properties:
        id: schemas/Id

    Events:
      type: object
      required: [events]
      properties:
        events:
          type: array
          items: schemas/Event

    AfterReset:
      anyOf:
        - schemas/Stats
        - schemas/Event

    History:
      type: object
      required: [minutes]
      properties:
        minutes:
          type: array
          items:
            type: object
            required:
              [time, joined, admitted, missed, released, waiting, active, waitMeanMs, waitMaxMs, refusals, changes]
            properties:
              time: schemas/Instant
              joined: schemas/Count
              admitted: schemas/Count
              missed: schemas/Count
              released: schemas/Count
              waiting: schemas/Count
              active: schemas/Count
              waitMeanMs: schemas/Millis
              waitMaxMs: schemas/Millis
              refusals:
                type: object
                description: "The counts, by error code."
                additionalProperties: schemas/Count
              changes: { type: object, description: New values by setting. }
              originResponses: schemas/Count
              originErrors: schemas/Count
              originMeanMs: schemas/Millis
              pacedRatePerMinute: { type: [integer, "null"] }
              browsing: schemas/Count

    Preview:
      type: object
      required: [html]
      properties:
        html: { type: string }

    AdmitOrder:
      oneOf:
        - type: object
          description: Admit this many more visitors.
          required: [count]
          additionalProperties: false
          properties:
            count: schemas/Amount
        - type: object
          description: Admit this many visitors from now on. This replaces any earlier requests.
          required: [available]
          additionalProperties: false
          properties:
            available: schemas/Amount
            ttlSeconds: { type: integer, minimum: 1, maximum: 604800 }

    Contact:
      type: object
      required: [contact]
      additionalProperties: false
      properties:
        contact: { type: string, maxLength: 256, description: "An email address, a phone number or a URI. Anteroom does not verify it. An empty string cancels the reminders." }

    Deliveries:
      type: object
      required: [deliveries, reminders]
      properties:
        deliveries: { type: array, items: schemas/Delivery }
        reminders: { $ref: "#/components/schemas/Count", description: Contacts held. }
        offSince: { $ref: "#/components/schemas/Instant", description: "Since when the webhook has been switched off by a 410, if it is." }
        wakeUps: schemas/Count
        rowsRead: schemas/Count

    Delivery:
      type: object
      required: [id, type, state, attempts, createdAt, nextAttemptAt, lastStatus, lastError]
      properties:
        id: { type: string, description: The `webhook-id` of every attempt. }
        type: { type: string, examples: [visitor.called] }
        state: { enum: [pending, held, delivered, failed, stale] }
        attempts: schemas/Count
        createdAt: schemas/Instant
        nextAttemptAt: { type: [string, "null"], format: date-time }
        lastStatus: { type: [integer, "null"] }
        lastError: { type: [string, "null"] }

    Hold:
      type: object
      required: [seconds]
      additionalProperties: false
      properties:
        seconds: { type: integer, minimum: 1, maximum: 3600 }

    Me:
      allOf:
        - schemas/Grant
        - properties:
            origin: { type: [string, "null"], description: "For an operator or an admin: the variable `ORIGIN`, or null if it is unset." }
            version: { type: string, description: The release that is deployed. }
            jurisdiction: { type: string, description: "The variable `JURISDICTION`, if it is set." }
            access:
              type: object
              description: Present if staff can sign in through Cloudflare Access.
              properties: { signedIn: { type: boolean, description: Whether this request was signed in through Access. } }

    StaffRole:
      type: object
      description: A person's role. The fields have the same meaning as for a named token.
      required: [role]
      properties:
        email: { type: string, readOnly: true }
        role: { enum: [reader, support, operator, admin] }
        events: { type: array, items: schemas/Id }
        routes: { type: array, items: { type: string } }
        expiresAt: schemas/Instant

    Staff:
      type: object
      required: [staff]
      properties:
        staff: { type: array, items: schemas/StaffRole }

    NewToken:
      allOf:
        - schemas/Grant
        - { required: [token], properties: { token: { type: string } } }

    Tokens:
      type: object
      required: [tokens]
      properties:
        tokens: { type: array, items: schemas/Grant }

    AllStats:
      type: object
      required: [stats]
      properties:
        stats:
          type: object
          additionalProperties:
            oneOf: [schemas/Stats, { type: "null" }]

    Report:
      type: object
      required: [joined, admitted, gaveUp, waiting, waitMs, peaks, origin, refusals, estimates, timeline]
      properties:
        from: schemas/Instant
        to: schemas/Instant
        joined: schemas/Count
        admitted: schemas/Count
        visits: schemas/Count
        forks: schemas/Count
        gaveUp: schemas/Count
        waiting: schemas/Count
        released: schemas/Count
        waitMs:
          type: object
          required: [p50, p90, p99, max]
          additionalProperties: schemas/Millis
        peaks:
          type: object
          required: [waiting, active, joinsPerMinute, admissionsPerMinute]
          additionalProperties: { type: object, required: [count, time] }
        origin: { type: object, required: [responses, errors, meanMs, slowedMinutes, lowestRatePerMinute] }
        refusals: { type: object, additionalProperties: schemas/Count }
        estimates: { type: array, items: { type: string }, description: The fields that are not exact. }
        timeline: { type: array, items: schemas/AuditEntry }
        timelineCut: { type: boolean }

    CodeOrder:
      type: object
      required: [count]
      properties:
        count: { type: integer, minimum: 1, maximum: 100000 }
        uses: { type: integer, minimum: 1, maximum: 10000000, default: 1 }

    ReadFile:
      type: object
      description: The result of importing a file.
      properties:
        imported: { $ref: "#/components/schemas/Count", description: The rows that were read. }
        total: { $ref: "#/components/schemas/Count", description: How many codes or members there are after the import. }
        rows:
          type: object
          description: How many rows were `added`, `changed`, `unchanged`, `revoked`, `restored` or `stillRevoked`.
          additionalProperties: schemas/Count
        headerRow: { type: [integer, "null"] }
        columns: { type: object, description: The heading of each column that was read., additionalProperties: { type: string } }
        ignoredColumns: { type: array, items: { type: string } }
        sample: { type: array, items: { type: object }, description: "In a dry run, the first rows as they were understood." }

    AddedCodes:
      $ref: "#/components/schemas/ReadFile"
      required: [total]
      properties:
        codes: { type: array, items: { type: string }, description: The codes that were generated. }

    NamedCode:
      type: object
      required: [code]
      properties:
        code: { type: string, examples: [FANS-2027] }

    AccessCode:
      type: object
      required: [code, uses, used, revoked, references]
      properties:
        code: { type: string }
        uses: schemas/Count
        used: schemas/Count
        revoked: { type: boolean }
        references: { type: array, items: { type: string } }

    SweepOrder:
      type: object
      required: [network]
      properties:
        network: { type: string, examples: [203.0.113.0/24] }

    MoveOrder:
      type: object
      additionalProperties: false
      properties:
        return: { type: string, description: Where the other device goes once it is in. }

    PassOrder:
      type: object
      additionalProperties: false
      properties:
        reference: { type: string, maxLength: 64, description: The reference of the visitor for whom the pass is meant. }
        return: { type: string, description: Where its holder goes once they are in. }
        ttlSeconds: schemas/Seconds

    Link:
      type: object
      required: [url, expiresAt, qr]
      properties:
        url: { type: string }
        expiresAt: schemas/Instant
        qr: { type: [string, "null"], description: "A data: URL of the link's QR code." }

    Rank: { type: integer, minimum: 1 }

    BoardPatch:
      type: object
      description: A JSON merge patch of BoardSettings, in which null restores a default.
      examples: [{ title: Summer league, top: null }]

    Pool:
      $ref: "#/components/schemas/PoolSettings"
      required: [id]
      properties:
        id: schemas/Id

    Pools:
      type: object
      required: [pools]
      properties:
        pools:
          type: array
          items: schemas/Pool

    Board:
      $ref: "#/components/schemas/BoardSettings"
      required: [id, top, writesPerMinute, expectedViewers]
      properties:
        id: schemas/Id

    Boards:
      type: object
      required: [boards]
      properties:
        boards:
          type: array
          items: schemas/Board

    ScoreWrite:
      type: object
      required: [member]
      additionalProperties: false
      properties:
        member: { type: string, minLength: 1, description: Up to 256 bytes with no space at either end. An invite's `sub`. }
        name: { type: string, maxLength: 100, description: "The member's public name. Leave it out to keep the stored name, or send an empty string to clear it." }
        add: schemas/Score
        set: schemas/Score
      oneOf: [required: [add], required: [set]]
      examples: [{ member: m42, name: Otters, add: 25 }]

    Written:
      oneOf:
        - type: object
          description: For one score.
          required: [score, rank, revision]
          properties:
            score: schemas/Score
            rank: schemas/Rank
            revision: schemas/Count
        - $ref: "#/components/schemas/ReadFile"
          description: For an import.
          required: [imported, members, revision]
          properties:
            members: schemas/Count
            revision: schemas/Count
        - $ref: "#/components/schemas/ReadFile"
          description: For a dry run.
          required: [sample]

    Members:
      type: object
      required: [members]
      properties:
        members:
          type: array
          items: { $ref: "#/components/schemas/Row", required: [member], properties: { member: { type: string } } }

    Row:
      type: object
      required: [rank, name, score]
      properties:
        rank: schemas/Rank
        name: { type: [string, "null"] }
        score: schemas/Score

    BoardView:
      type: object
      required: [revision, title, endsAt, ended, top]
      properties:
        revision: schemas/Count
        title: { type: [string, "null"] }
        endsAt: { type: [string, "null"], format: date-time }
        ended: { type: boolean }
        top: { type: array, items: schemas/Row }
        me:
          description: Only with an invite. Null if the member is not on the board.
          oneOf: [schemas/Row, { type: "null" }]
