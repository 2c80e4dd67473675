# Tests hold this file true: tests/e2e/ops/openapi.test.js compares its paths with the route table,
# and checks the Worker's answers against it. A new route needs only its entry under `paths`.

openapi: 3.1.0
info:
  title: Anteroom
  version: "1"
  summary: A virtual waiting room.
  description: >
    Clients must tolerate new fields and new enum values, and treat tickets and session ids as
    opaque. Every path outside /_anteroom/ belongs to the origin; api.md says how the gate treats it.
    A browser's navigation gets a page in place of any problem, with the same status.
  license: { name: MIT, identifier: MIT }
servers:
  - url: /_anteroom
tags:
  - { name: Public, description: Needs no credentials. }
  - { name: Visitors, description: Queueing and sessions. Never cached. }
  - { name: Operators, description: Settings and control. }
  - { name: Boards, description: Live leaderboards. }
  - { name: Files, description: What browsers load. }

paths:
  /v1/events/{event}:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getSummary
      tags: [Public]
      summary: What anyone may know of an event
      security: []
      responses:
        "200":
          description: Cacheable for a moment.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Summary" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/page:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getPageText
      tags: [Public]
      summary: The waiting page's wording and theme, for a page of your own
      security: []
      parameters:
        - { $ref: "#/components/parameters/lang" }
      responses:
        "200":
          description: Cacheable, and readable from any origin.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PageText" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/jwks.json:
    get:
      operationId: getKeys
      tags: [Public]
      summary: The public keys that verify tokens
      security: []
      responses:
        "200":
          description: A JWK Set.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Keys" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/join:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: join
      tags: [Visitors]
      summary: Take a place, or keep the one that a live ticket has
      security: [{}, ticket: [], ticketCookie: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Application" }
      responses:
        "200": { $ref: "#/components/responses/Standing" }
        "400": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/status:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getStatus
      tags: [Visitors]
      summary: Poll, or with either parameter, long poll
      security: [ticket: [], ticketCookie: []]
      parameters:
        - name: cursor
          in: query
          description: The last revision seen.
          schema: { type: integer, minimum: 0 }
        - name: waitMs
          in: query
          description: How long to wait for news. More than 25,000 counts as 25,000.
          schema: { type: integer, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Standing" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/stream:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: openStream
      tags: [Visitors]
      summary: Standings as server-sent events
      security: [ticket: [], ticketCookie: []]
      responses:
        "200":
          description: Each `data` is a standing, and each `id` its revision.
          content:
            text/event-stream: {}
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/socket:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: openSocket
      tags: [Visitors]
      summary: Standings over a WebSocket
      description: The ticket may also be offered as a subprotocol, beside `anteroom`.
      security: [ticket: [], ticketCookie: []]
      responses:
        "101": { description: Each message is a standing. }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "426": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/wait:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/return" }
    get:
      operationId: wait
      tags: [Visitors]
      summary: The waiting page, for a site that the Worker does not front
      security: [{}, ticketCookie: []]
      responses:
        "302": { $ref: "#/components/responses/Onward" }
        "400": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/WaitingPage" }
        "404": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/WaitingPage" }
        "503":
          description: The queue cannot be reached.
          content:
            text/html: {}
            application/problem+json:
              schema: { $ref: "#/components/schemas/Problem" }

  /v1/events/{event}/enter:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/return" }
    get:
      operationId: enter
      tags: [Visitors]
      summary: Collect a free slot
      description: The gate redirects here. A visitor who brings back its cookie joins, if they have no ticket yet. Clients have no need to call it.
      security: [{}, ticketCookie: []]
      responses:
        "302": { $ref: "#/components/responses/Onward" }
        "400": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/WaitingPage" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post: &enter-with-form
      tags: [Visitors]
      summary: The same for a form, whose body is not looked at
      security: [{}, ticketCookie: []]
      responses:
        "303": { $ref: "#/components/responses/Onward" }
        "307": { $ref: "#/components/responses/Onward" }
        "400": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/WaitingPage" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put: *enter-with-form
    patch: *enter-with-form
    delete: *enter-with-form

  /v1/keepalive:
    post:
      operationId: keepAlive
      tags: [Visitors]
      summary: Renew a session, if that is due. keepalive.js calls this
      description: It renews the session of `event`, else of the event that guards `page`, else the latest one.
      security: [{}, tokenCookie: []]
      parameters:
        - { name: event, in: query, schema: { type: string } }
        - { name: page, in: query, schema: { type: string } }
      responses:
        "200":
          description: There is a session. A fresh token is set as a cookie.
          content:
            application/json:
              schema:
                type: object
                required: [nextRenewalMs]
                properties:
                  nextRenewalMs: { $ref: "#/components/schemas/Count" }
        "204": { description: There is none. }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/renew:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: renew
      tags: [Visitors]
      summary: Get a fresh token for a live session
      security: [token: [], tokenCookie: []]
      responses:
        "200": { $ref: "#/components/responses/Standing" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/session:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getSession
      tags: [Visitors]
      summary: Ask whether a token's session is live
      security: [token: [], tokenCookie: []]
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        "401": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/leave:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: leave
      tags: [Visitors]
      summary: End the session and free its slot
      security: [token: [], tokenCookie: []]
      responses:
        "204": { description: Done. Safe to repeat. }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/notify:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: notify
      tags: [Visitors]
      summary: Ask for reminders, where the event has a webhook
      security: [ticket: [], ticketCookie: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Contact" }
      responses:
        "204": { description: Stored in place of any earlier contact. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/move:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: offerMove
      tags: [Visitors]
      summary: Make a link that takes this place to another device
      security: [ticket: [], ticketCookie: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/MoveOrder" }
      responses:
        "200":
          description: The place stays where it is until the link is used.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/code:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: sendCode
      tags: [Visitors]
      summary: What the page's box for an access code sends
      security: []
      parameters:
        - { $ref: "#/components/parameters/return" }
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: { $ref: "#/components/schemas/NamedCode" }
      responses:
        "303": { $ref: "#/components/responses/Onward" }
        "400": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/events/{event}/link:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: showLink
      tags: [Visitors]
      summary: The page of a pass or a move. It uses nothing up
      security: []
      parameters:
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: return, in: query, schema: { type: string } }
      responses:
        "200":
          description: A page with a button.
          content:
            text/html: {}
        "400": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "410": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: useLink
      tags: [Visitors]
      summary: What that page's button sends
      security: []
      parameters:
        - { name: key, in: query, required: true, schema: { type: string } }
        - { name: return, in: query, schema: { type: string } }
      responses:
        "303": { description: "To the wait page, with the ticket in its cookie." }
        "307": { description: "To itself, with a cookie that has to come back." }
        "400": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "410": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/me:
    get:
      operationId: getMe
      tags: [Operators]
      summary: What this token may do
      security: [admin: [], reader: []]
      responses:
        "200":
          description: The token's name and role.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Grant" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/tokens:
    get:
      operationId: listTokens
      tags: [Operators]
      summary: The named tokens
      security: [admin: []]
      responses:
        "200":
          description: Without their secrets.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Tokens" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: createToken
      tags: [Operators]
      summary: Make a named token
      security: [admin: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Grant" }
      responses:
        "200":
          description: The token is shown only this once.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/NewToken" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/tokens/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    delete:
      operationId: revokeToken
      tags: [Operators]
      summary: Revoke a named token
      security: [admin: []]
      responses:
        "204": { description: Revoked. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/audit:
    get:
      operationId: getAudit
      tags: [Operators]
      summary: Who did what
      security: [admin: [], reader: []]
      parameters:
        - { name: event, in: query, schema: { $ref: "#/components/schemas/Id" } }
        - { name: board, in: query, schema: { $ref: "#/components/schemas/Id" } }
        - { name: origins, in: query, schema: { type: boolean, default: true } }
        - { name: before, in: query, description: The `next` of the page before., schema: { type: string } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000 } }
        - { $ref: "#/components/parameters/format" }
      responses:
        "200":
          description: Newest first. A Link header names the next page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Audit" }
            text/csv: {}
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/stats:
    get:
      operationId: getAllStats
      tags: [Operators]
      summary: The counts of many events
      security: [admin: [], reader: []]
      parameters:
        - { name: events, in: query, description: Ids with commas between., schema: { type: string } }
      responses:
        "200":
          description: By id. Null for a Room that did not answer.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AllStats" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events:
    get:
      operationId: listEvents
      tags: [Operators]
      summary: Every event's settings
      security: [admin: [], reader: []]
      responses:
        "200":
          description: The events.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Events" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getEvent
      tags: [Operators]
      summary: An event's settings
      security: [admin: [], reader: []]
      responses:
        "200": { $ref: "#/components/responses/Event" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putEvent
      tags: [Operators]
      summary: Create an event, or replace its settings
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CompleteSettings" }
      responses:
        "200": { $ref: "#/components/responses/Event" }
        "202": { $ref: "#/components/responses/EventPending" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    patch:
      operationId: patchEvent
      tags: [Operators]
      summary: Change some settings
      description: An origin may change `stock` alone, and is shown only `id` and `stock`.
      security: [admin: [], origin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "200":
          description: The settings, without their secrets.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PatchedEvent" }
        "202":
          description: The change is stored, and the Room has yet to confirm it.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PatchedEvent" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteEvent
      tags: [Operators]
      summary: Remove an event and its queue
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      responses:
        "204": { description: Removed. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/stats:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getStats
      tags: [Operators]
      summary: The event's counts
      security: [admin: [], reader: [], origin: []]
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/history:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getHistory
      tags: [Operators]
      summary: What happened in each minute
      security: [admin: [], reader: []]
      parameters:
        - name: minutes
          in: query
          schema: { type: integer, minimum: 1, maximum: 10080, default: 180 }
        - { $ref: "#/components/parameters/format" }
      responses:
        "200":
          description: Oldest first. Minutes in which nothing happened are left out.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/History" }
            text/csv: {}
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/report:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: getReport
      tags: [Operators]
      summary: The sale so far
      security: [admin: [], reader: []]
      parameters:
        - { $ref: "#/components/parameters/format" }
      responses:
        "200":
          description: Since the event was made or last reset.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Report" }
            text/csv: {}
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/visitors/{reference}:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { name: reference, in: path, required: true, schema: { type: string } }
    get:
      operationId: getVisitor
      tags: [Operators]
      summary: One visitor, by the reference on their page
      security: [admin: []]
      responses:
        "200":
          description: Their standing and story.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Visitor" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/passes:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: issuePass
      tags: [Operators]
      summary: Make a link whose holder goes first
      security: [admin: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/PassOrder" }
      responses:
        "200":
          description: It works once.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Link" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/codes:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: exportCodes
      tags: [Operators]
      summary: Every access code, as CSV
      security: [admin: []]
      responses:
        "200":
          description: The columns are `code` and `uses`.
          content:
            text/csv: {}
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: addCodes
      tags: [Operators]
      summary: Generate access codes, or import them
      security: [admin: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/CodeOrder" }
          text/csv:
            schema: { type: string, description: "Up to 32 MiB, all or nothing." }
            example: "code,uses\nFANS-2027,500\n"
      responses:
        "200":
          description: They are stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AddedCodes" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/codes/stats:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: countCodes
      tags: [Operators]
      summary: How many access codes there are
      security: [admin: [], reader: []]
      responses:
        "200":
          description: Revoked ones count.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AddedCodes" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/codes/lookup:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: lookUpCode
      tags: [Operators]
      summary: An access code and its uses
      security: [admin: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NamedCode" }
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AccessCode" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/codes/revoke:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: revokeCode
      tags: [Operators]
      summary: Refuse an access code from now on
      security: [admin: []]
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NamedCode" }
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AccessCode" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/networks:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: listNetworks
      tags: [Operators]
      summary: The networks with the most tickets, and the sweeps
      security: [admin: [], reader: []]
      responses:
        "200":
          description: The busiest first.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Networks" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/sweeps:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: sweep
      tags: [Operators]
      summary: End a network's waiting tickets, and refuse it new ones
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/dryRun" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SweepOrder" }
      responses:
        "200":
          description: The sweep.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Sweep" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/sweeps/{sweep}:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { name: sweep, in: path, required: true, schema: { type: string } }
    delete:
      operationId: liftSweep
      tags: [Operators]
      summary: Lift a sweep
      security: [admin: []]
      responses:
        "200":
          description: The sweep that was lifted.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Sweep" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/preview:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: previewPage
      tags: [Operators]
      summary: Render the waiting page, with changes that are not saved
      security: [admin: []]
      parameters:
        - name: state
          in: query
          schema:
            enum: [scheduled, prequeue, draw, drawn, ranked, queued, paused, restock, admitted, soldOut, closed,
              expired, moved, code, challenge, invite, refused, limited, cookies, unavailable]
        - { $ref: "#/components/parameters/lang" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/SettingsPatch" }
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Preview" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/admit:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: admit
      tags: [Operators]
      summary: Let people in on top of the rate, under the cap
      security: [admin: [], origin: []]
      parameters:
        - { $ref: "#/components/parameters/idempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AdmitOrder" }
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/sessions/{sid}/release:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/sid" }
    post:
      operationId: releaseSession
      tags: [Operators]
      summary: Free a slot
      security: [admin: [], origin: []]
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/sessions/{sid}/hold:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/sid" }
    post:
      operationId: holdSession
      tags: [Operators]
      summary: Keep a session live through a payment
      security: [admin: [], origin: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Hold" }
      responses:
        "200": { $ref: "#/components/responses/Stats" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/deliveries:
    parameters:
      - { $ref: "#/components/parameters/event" }
    get:
      operationId: listDeliveries
      tags: [Operators]
      summary: Pending, failed and recent webhook deliveries
      security: [admin: [], reader: []]
      responses:
        "200":
          description: Up to 100 of each.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Deliveries" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/deliveries/test:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: sendTest
      tags: [Operators]
      summary: Send a `webhook.test`
      security: [admin: []]
      responses:
        "202": { $ref: "#/components/responses/Queued" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/deliveries/{id}/retry:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      operationId: retryDelivery
      tags: [Operators]
      summary: Try a listed delivery again now, if it is still true
      security: [admin: []]
      responses:
        "202": { $ref: "#/components/responses/Queued" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/subjects/{sub}:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/sub" }
    get:
      operationId: getSubject
      tags: [Operators]
      summary: One invited member's place and outcome
      security: [admin: [], reader: []]
      responses:
        "200": { $ref: "#/components/responses/Member" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/subjects/{sub}/block:
    parameters:
      - { $ref: "#/components/parameters/event" }
      - { $ref: "#/components/parameters/sub" }
    post:
      operationId: blockSubject
      tags: [Operators]
      summary: End a member's place or session, and refuse them
      security: [admin: []]
      responses:
        "200": { $ref: "#/components/responses/Member" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: unblockSubject
      tags: [Operators]
      summary: Lift a block
      security: [admin: []]
      responses:
        "200": { $ref: "#/components/responses/Member" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/events/{event}/reset:
    parameters:
      - { $ref: "#/components/parameters/event" }
    post:
      operationId: resetEvent
      tags: [Operators]
      summary: Empty the event, ending every ticket and token
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      responses:
        "200":
          description: The stats, or the settings if the Room then did not answer.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AfterReset" }
        "202": { $ref: "#/components/responses/EventPending" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/boards/{board}:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: viewBoard
      tags: [Boards]
      summary: The top, and with an invite, the member's own row
      security: [{}, invite: [], inviteCookie: []]
      responses:
        "200":
          description: Readable from any origin. Without an invite, cacheable for a second.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BoardView" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/boards/{board}/socket:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: watchBoard
      tags: [Boards]
      summary: A snapshot, then updates, over a WebSocket
      description: The invite may also be offered as a subprotocol, beside `anteroom`.
      security: [{}, invite: [], inviteCookie: []]
      parameters:
        - name: resync
          in: query
          description: Sent after a gap or a drop. It is only counted.
          schema: { enum: [1] }
      responses:
        "101": { description: boards.md describes the messages. }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "426": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/boards/{board}/page:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: getBoardPage
      tags: [Boards]
      summary: A live page, which any site may frame
      security: []
      responses:
        "200":
          description: The page.
          content:
            text/html: {}
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/boards:
    get:
      operationId: listBoards
      tags: [Boards]
      summary: Every board's settings
      security: [admin: [], reader: []]
      responses:
        "200":
          description: The boards.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Boards" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/boards/{board}:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: getBoard
      tags: [Boards]
      summary: A board's settings
      security: [admin: [], reader: []]
      responses:
        "200": { $ref: "#/components/responses/Board" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putBoard
      tags: [Boards]
      summary: Create a board, or replace its settings
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/ifNoneMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/BoardSettings" }
      responses:
        "200": { $ref: "#/components/responses/Board" }
        "202": { $ref: "#/components/responses/BoardPending" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    patch:
      operationId: patchBoard
      tags: [Boards]
      summary: Change some settings
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/BoardPatch" }
      responses:
        "200": { $ref: "#/components/responses/Board" }
        "202": { $ref: "#/components/responses/BoardPending" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteBoard
      tags: [Boards]
      summary: Remove a board and its scores
      security: [admin: []]
      parameters:
        - { $ref: "#/components/parameters/ifMatch" }
        - { $ref: "#/components/parameters/dryRun" }
      responses:
        "204": { description: Removed. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "412": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/boards/{board}/stats:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: getBoardStats
      tags: [Boards]
      summary: The board's counts
      security: [admin: [], reader: [], origin: []]
      responses:
        "200":
          description: Those from `writes` on start again when the Board does.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BoardStats" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/boards/{board}/scores:
    parameters:
      - { $ref: "#/components/parameters/board" }
    get:
      operationId: exportScores
      tags: [Boards]
      summary: Every member, as CSV
      security: [admin: [], reader: []]
      responses:
        "200":
          description: The columns are `rank`, `member`, `name` and `score`.
          content:
            text/csv: {}
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    post:
      operationId: writeScores
      tags: [Boards]
      summary: Change one score, or import many
      security: [admin: [], origin: []]
      parameters:
        - { $ref: "#/components/parameters/idempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ScoreWrite" }
          text/csv:
            schema: { type: string, description: "Up to 32 MiB, all or nothing." }
            example: "member,name,score\n007,Otters,1200\n"
      responses:
        "200":
          description: The write is durable.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Written" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "422": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/TooManyWrites" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/boards/{board}/members/{member}:
    parameters:
      - { $ref: "#/components/parameters/board" }
      - { $ref: "#/components/parameters/member" }
    get:
      operationId: getMember
      tags: [Boards]
      summary: One member's score and rank
      security: [admin: [], reader: [], origin: []]
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Row" }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: removeMember
      tags: [Boards]
      summary: Take a member off the board
      security: [admin: []]
      responses:
        "204": { description: Done. Safe to repeat. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "429": { $ref: "#/components/responses/TooManyWrites" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/guard:
    get:
      operationId: getGuard
      tags: [Operators]
      summary: Which event guards a URL, and why
      security: [admin: [], reader: []]
      parameters:
        - name: url
          in: query
          required: true
          description: An http(s) URL, or a path on this host.
          schema: { type: string }
          example: /tickets/42
        - name: time
          in: query
          description: Now, by default.
          schema: { $ref: "#/components/schemas/Instant" }
        - name: method
          in: query
          schema: { type: string, default: GET }
      responses:
        "200":
          description: The guard, and every event whose routes cover the URL, highest first.
          content:
            application/json:
              schema:
                type: object
                required: [url, time, event, covering]
                properties:
                  url: { type: string }
                  time: { $ref: "#/components/schemas/Instant" }
                  event: { type: [string, "null"] }
                  covering:
                    type: array
                    items:
                      type: object
                      required: [event, priority, route, verdict, sessionsGoOn]
                      properties:
                        event: { $ref: "#/components/schemas/Id" }
                        priority: { type: integer }
                        route: { type: string }
                        verdict: { enum: [guards, outranked, "off", notYet, finished, bypassRoute, bypassExtension] }
                        sessionsGoOn: { type: boolean }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/routes/check:
    post:
      operationId: checkRoutes
      tags: [Operators]
      summary: Whether some events' routes would overlap each other
      description: It reads and changes no event. It takes at most 5,000 routes.
      security: [admin: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [events]
              properties:
                events:
                  type: array
                  items:
                    type: object
                    required: [id, routes]
                    properties:
                      id: { $ref: "#/components/schemas/Id" }
                      priority: { type: integer, default: 0 }
                      routes: { type: array, items: { type: string } }
            example: { events: [{ id: spring, routes: [/spring/*] }, { id: summer, routes: [/summer/*] }] }
      responses:
        "204": { description: No two of one priority overlap. }
        "400": { $ref: "#/components/responses/Problem" }
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }
        "413": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /v1/admin/metrics:
    get:
      operationId: getMetrics
      tags: [Operators]
      summary: Prometheus metrics
      security: [admin: [], reader: []]
      parameters:
        - name: event
          in: query
          description: Only this event. With neither parameter, every Room and Board is called.
          schema: { $ref: "#/components/schemas/Id" }
          example: sale
        - name: board
          in: query
          description: Only this board.
          schema: { $ref: "#/components/schemas/Id" }
          example: league
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain: {}
        "401": { $ref: "#/components/responses/Problem" }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }
        "503": { $ref: "#/components/responses/Unavailable" }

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
        "404": { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    ticket: { type: apiKey, in: header, name: Anteroom-Ticket }
    ticketCookie: { type: apiKey, in: cookie, name: "anteroom_ticket_{event}" }
    token: { type: apiKey, in: header, name: Anteroom-Token }
    tokenCookie: { type: apiKey, in: cookie, name: "anteroom_token_{event}" }
    invite: { type: apiKey, in: header, name: Anteroom-Invite }
    inviteCookie: { type: apiKey, in: cookie, name: "anteroom_invite_{board}" }
    admin: { type: http, scheme: bearer, description: "ADMIN_TOKEN, or a named token whose role allows it." }
    reader: { type: http, scheme: bearer, description: "READ_TOKEN, or any named token." }
    origin: { type: http, scheme: bearer, description: The event's or board's originAccess.secret. }

  parameters:
    event:
      name: event
      in: path
      required: true
      schema: { $ref: "#/components/schemas/Id" }
    board:
      name: board
      in: path
      required: true
      schema: { $ref: "#/components/schemas/Id" }
    member:
      name: member
      in: path
      required: true
      description: A member's id, which is their invite's `sub`.
      schema: { type: string }
    format:
      name: format
      in: query
      description: Without it, the Accept header decides.
      schema: { enum: [json, csv] }
    ifMatch:
      name: If-Match
      in: header
      description: The ETag of the settings that the change is meant for.
      schema: { type: string }
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: With `*`, nothing that exists is replaced.
      schema: { type: string }
    dryRun:
      name: dryRun
      in: query
      description: Answers as the change would, and changes nothing.
      schema: { type: boolean }
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat within a day counts once.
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
          schema: { $ref: "#/components/schemas/Problem" }
    Unavailable:
      description: Overloaded, unreachable or not yet set up.
      headers:
        Retry-After: { $ref: "#/components/headers/Retry-After" }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    WaitingPage:
      description: The waiting page, or one that says why the visitor cannot join.
      headers:
        Retry-After: { $ref: "#/components/headers/Retry-After" }
      content:
        text/html: {}
    Onward:
      description: To `return`, or to a step on the way there.
      headers:
        Location: { required: true, schema: { type: string } }
    Standing:
      description: Where the visitor stands. A new ticket or token is also set as a cookie.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Standing" }
    Event:
      description: The settings, without their secrets.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Event" }
    EventPending:
      description: The change is stored, and the Room has yet to confirm it.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Event" }
    Stats:
      description: The event's counts.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Stats" }
    Queued:
      description: The delivery is due now.
      content:
        application/json:
          schema: { type: object, required: [id], properties: { id: { type: string } } }
    Member:
      description: The member.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Member" }
    Board:
      description: The settings, without their secrets.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Board" }
    BoardPending:
      description: The change is stored, and the Board has yet to confirm it.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Board" }
    TooManyWrites:
      description: Over the board's `writesPerMinute`.
      headers:
        Retry-After: { $ref: "#/components/headers/Retry-After" }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }

  schemas:
    Id: { type: string, pattern: "^[a-z0-9][a-z0-9-]{0,62}$" }
    Instant: { type: string, format: date-time }
    Count: { type: integer, minimum: 0 }
    Limit: { type: integer, minimum: 1, maximum: 10000000 }
    Amount: { type: integer, minimum: 0, maximum: 10000000 }
    Seconds: { type: integer, minimum: 2, maximum: 604800 }
    WebhookSeconds: { type: integer, minimum: 1, maximum: 604800 }
    Millis: { type: [integer, "null"], minimum: 0, description: Null when unknown. }
    Secret: { type: string, writeOnly: true, description: 32 to 1024 bytes. Kept when left out. }
    Patterns:
      type: array
      maxItems: 200
      items: { type: string, examples: [/tickets/*, shop.example.com/*] }

    Problem:
      type: object
      required: [code, detail]
      properties:
        code: { type: string, description: Stable; api.md lists them., examples: [invalid_ticket] }
        detail: { type: string, description: Names the field or the cause. }
        status: { type: integer }

    Application:
      type: object
      additionalProperties: false
      properties:
        invite: { type: string, description: An HS256 JWT made by the shop. }
        code: { type: string, description: An access code. Send an Idempotency-Key with it. }
        turnstile: { type: string, description: The Turnstile widget's token. }

    Standing:
      type: object
      required: [status, revision, serverTime, paused]
      properties:
        status: { enum: [SCHEDULED, PREQUEUE, QUEUED, ADMITTED, EXPIRED, CLOSED] }
        revision: { type: integer, description: Ignore a standing older than one already seen. }
        serverTime: { $ref: "#/components/schemas/Instant" }
        paused: { type: boolean }
        ticket: { type: string, description: Keep it in place of any earlier one. }
        reference: { type: string, description: For reading out to support. It is no credential. }
        position: { type: integer, minimum: 1 }
        etaMs: { $ref: "#/components/schemas/Millis" }
        nextPollMs: { $ref: "#/components/schemas/Count" }
        token: { type: string, description: An ES256 JWT. }
        expiresAt: { $ref: "#/components/schemas/Instant" }
        reason: { enum: [late, sessionEnded, reset, blocked, moved, forked, ended, soldOut] }
        preQueueAt: { $ref: "#/components/schemas/Instant" }
        drawAt: { $ref: "#/components/schemas/Instant" }
        opensAt: { $ref: "#/components/schemas/Instant" }
        number: { type: integer, description: The ticket's entry in a draw. }
        place: { type: integer, description: Where that entry came out. }
        afterDraw: { type: boolean }
        finished: { type: boolean, description: The event is past its `guardUntil`. }
        ranked: { type: boolean }
        rank: { type: integer, description: The rank with which a member queues. }
        guest: { type: boolean, description: "In a ranked event, the visitor has not signed in." }
        checkAgainMs: { type: integer, description: When to ask whether a closed event has reopened. }
        notify: { type: boolean, description: The event has a webhook and takes contacts. }
        held: { type: boolean, description: False if a long poll could not be held. }
        "off": { type: boolean, description: The gate is forwarding everyone. }
        message: { type: string }
        stock: { $ref: "#/components/schemas/Count" }
      oneOf:
        - { properties: { status: { const: SCHEDULED } }, required: [preQueueAt, nextPollMs] }
        - { properties: { status: { const: PREQUEUE } }, required: [nextPollMs] }
        - { properties: { status: { const: QUEUED } }, required: [position, etaMs, nextPollMs] }
        - { properties: { status: { const: ADMITTED } }, required: [token, expiresAt] }
        - { properties: { status: { enum: [EXPIRED, CLOSED] } }, required: [reason] }

    Session:
      type: object
      required: [sid, sub, via, expiresAt]
      properties:
        via: { type: string, description: "`queue`, or `off` for a token that anyone could have had." }
        sid: { type: string }
        sub: { type: string }
        expiresAt: { $ref: "#/components/schemas/Instant" }

    Summary:
      type: object
      required: [id, state, waiting, etaMs, order]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        state: { enum: [scheduled, prequeue, open, paused, closed, "off"] }
        waiting: { $ref: "#/components/schemas/Count" }
        etaMs: { $ref: "#/components/schemas/Millis" }
        order: { enum: [fifo, draw, ranked] }
        title: { type: string }
        message: { type: string }
        stock: { $ref: "#/components/schemas/Count" }
        preQueueAt: { $ref: "#/components/schemas/Instant" }
        drawAt: { $ref: "#/components/schemas/Instant" }
        opensAt: { $ref: "#/components/schemas/Instant" }
        closesAt: { $ref: "#/components/schemas/Instant" }
        turnstileSiteKey: { type: string }
        draw:
          type: object
          required: [seedHash]
          properties:
            seedHash: { type: string }
            seed: { type: string }
            entrants: { $ref: "#/components/schemas/Count" }

    PageText:
      type: object
      required: [lang, strings]
      properties:
        lang: { type: string }
        strings: { type: object, additionalProperties: { type: string } }
        title: { type: [string, "null"] }
        logoUrl: { type: [string, "null"] }
        color: { type: [string, "null"] }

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

    Settings:
      type: object
      description: settings.md gives the meaning of each, and the rules between them.
      properties:
        title: { type: string, maxLength: 200 }
        message: { type: string, maxLength: 2000 }
        routes: { $ref: "#/components/schemas/Patterns" }
        bypass:
          type: object
          properties:
            routes: { $ref: "#/components/schemas/Patterns" }
            cidrs: { type: array, maxItems: 500, items: { type: string } }
            verifiedBots: { type: boolean }
            extensions: { type: array, maxItems: 100, items: { type: string } }
            header:
              type: object
              properties:
                name: { type: string }
                secret: { type: string, writeOnly: true }
        priority: { type: integer, minimum: -1000000, maximum: 1000000 }
        guardFrom: { $ref: "#/components/schemas/Instant" }
        guardUntil: { $ref: "#/components/schemas/Instant" }
        queueing: { enum: [always, atPeak] }
        pacing:
          type: object
          properties:
            slowMs: { type: integer, minimum: 1, maximum: 20000 }
            errorShare: { type: number, minimum: 0, maximum: 1 }
            minRatePerMinute: { $ref: "#/components/schemas/Limit" }
        ratePerMinute: { $ref: "#/components/schemas/Amount" }
        burst: { $ref: "#/components/schemas/Limit" }
        maxActive: { $ref: "#/components/schemas/Limit" }
        expectedCrowd: { $ref: "#/components/schemas/Limit" }
        state: { enum: [open, paused, closed, "off"] }
        sessionSeconds: { $ref: "#/components/schemas/Seconds" }
        maxSessionSeconds: { $ref: "#/components/schemas/Seconds" }
        tokenSeconds: { $ref: "#/components/schemas/Seconds" }
        turnSeconds: { $ref: "#/components/schemas/Seconds" }
        lateSeconds: { $ref: "#/components/schemas/Seconds" }
        poll:
          type: object
          properties:
            minMs: { type: integer, minimum: 200, maximum: 600000 }
            maxMs: { type: integer, minimum: 200, maximum: 600000 }
        preQueueAt: { $ref: "#/components/schemas/Instant" }
        drawAt: { $ref: "#/components/schemas/Instant" }
        opensAt: { $ref: "#/components/schemas/Instant" }
        closesAt: { $ref: "#/components/schemas/Instant" }
        order: { enum: [fifo, draw, ranked] }
        board: { $ref: "#/components/schemas/Id" }
        ties: { enum: [board, draw] }
        stock: { type: integer, minimum: 0, maximum: 4294967295 }
        onSoldOut: { enum: [close, pause] }
        invites:
          type: object
          properties:
            secret: { $ref: "#/components/schemas/Secret" }
            required: { type: boolean }
            loginUrl: { type: string }
            maxSessions: { $ref: "#/components/schemas/Limit" }
        turnstile:
          type: object
          properties:
            siteKey: { type: string }
            secret: { type: string, writeOnly: true }
            hostnames: { type: array, maxItems: 200, items: { type: string } }
        codes:
          type: object
          properties:
            required: { type: boolean }
        oneBrowser: { type: boolean }
        applied: { type: string, maxLength: 64000, description: Written by `anteroom apply`. }
        joinsPerMinutePerIp: { $ref: "#/components/schemas/Limit" }
        allowedOrigins: { type: array, maxItems: 100, items: { type: string } }
        cookie:
          type: object
          properties:
            domain: { type: string }
            sameSite: { enum: [lax, strict, none] }
        trustedProxy:
          type: object
          properties:
            secret: { $ref: "#/components/schemas/Secret" }
            ipHeader: { type: string }
            hostHeader: { type: string }
        webhook:
          type: object
          description: webhooks.md describes the messages.
          properties:
            url: { type: string, description: "https, or http on loopback." }
            secret:
              type: string
              writeOnly: true
              description: "`whsec_`, then 24 to 64 bytes in base64. Kept when left out."
            openingSoonSeconds: { $ref: "#/components/schemas/WebhookSeconds" }
            turnSoonSeconds: { $ref: "#/components/schemas/WebhookSeconds" }
            missedSeconds: { $ref: "#/components/schemas/WebhookSeconds" }
            stalledSeconds: { $ref: "#/components/schemas/WebhookSeconds" }
            summaryTime: { type: string, description: "HH:MM or HH:MM:SS, in UTC." }
        originAccess:
          type: object
          properties:
            secret: { $ref: "#/components/schemas/Secret" }
        page:
          type: object
          properties:
            lang: { enum: [en, ko, ja, es, fr, de] }
            strings:
              type: object
              description: By key, a text, or a text for each language.
              additionalProperties:
                oneOf:
                  - { type: string }
                  - { type: object, additionalProperties: { type: string } }
            logoUrl: { type: string }
            color: { type: string, pattern: "^#([0-9a-fA-F]{3}){1,2}$" }
            template: { type: string, description: MiniJinja; up to 64 KiB. }

    CompleteSettings:
      $ref: "#/components/schemas/Settings"
      required: [ratePerMinute]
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
      description: A JSON merge patch of Settings, in which null restores a default.
      examples: [{ state: paused, message: Back in ten minutes., maxActive: null }]

    Event:
      $ref: "#/components/schemas/Settings"
      required: [id, ratePerMinute, routes, state]
      properties:
        id: { $ref: "#/components/schemas/Id" }

    PatchedEvent:
      description: An operator gets the whole `Event`, and an origin only `id` and `stock`.
      $ref: "#/components/schemas/Settings"
      required: [id]
      properties:
        id: { $ref: "#/components/schemas/Id" }

    Events:
      type: object
      required: [events]
      properties:
        events:
          type: array
          items: { $ref: "#/components/schemas/Event" }

    Stats:
      type: object
      required:
        [joined, waiting, active, offered, admitted, missed, gaveUp, released, forks, available, held, roomCalls, rowsWritten]
      properties:
        joined: { $ref: "#/components/schemas/Count" }
        waiting: { $ref: "#/components/schemas/Count" }
        active: { $ref: "#/components/schemas/Count" }
        offered: { $ref: "#/components/schemas/Count" }
        admitted: { $ref: "#/components/schemas/Count" }
        missed: { $ref: "#/components/schemas/Count" }
        gaveUp: { $ref: "#/components/schemas/Count" }
        released: { $ref: "#/components/schemas/Count" }
        available: { $ref: "#/components/schemas/Count" }
        held: { $ref: "#/components/schemas/Count" }
        ranked: { $ref: "#/components/schemas/Count" }
        effectiveRatePerMinute: { $ref: "#/components/schemas/Count" }
        slowedSince: { $ref: "#/components/schemas/Instant" }
        forks: { $ref: "#/components/schemas/Count" }
        atPeak: { type: boolean }
        browsing: { $ref: "#/components/schemas/Count" }
        roomCalls: { $ref: "#/components/schemas/Count" }
        rowsWritten: { $ref: "#/components/schemas/Count" }

    AfterReset:
      anyOf:
        - { $ref: "#/components/schemas/Stats" }
        - { $ref: "#/components/schemas/Event" }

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
              time: { $ref: "#/components/schemas/Instant" }
              joined: { $ref: "#/components/schemas/Count" }
              admitted: { $ref: "#/components/schemas/Count" }
              missed: { $ref: "#/components/schemas/Count" }
              released: { $ref: "#/components/schemas/Count" }
              waiting: { $ref: "#/components/schemas/Count" }
              active: { $ref: "#/components/schemas/Count" }
              waitMeanMs: { $ref: "#/components/schemas/Millis" }
              waitMaxMs: { $ref: "#/components/schemas/Millis" }
              refusals:
                type: object
                description: By code.
                additionalProperties: { $ref: "#/components/schemas/Count" }
              changes: { type: object, description: New values by setting. }
              originResponses: { $ref: "#/components/schemas/Count" }
              originErrors: { $ref: "#/components/schemas/Count" }
              originMeanMs: { $ref: "#/components/schemas/Millis" }
              pacedRatePerMinute: { type: [integer, "null"] }
              browsing: { $ref: "#/components/schemas/Count" }

    Preview:
      type: object
      required: [html]
      properties:
        html: { type: string }

    AdmitOrder:
      oneOf:
        - type: object
          description: This many more.
          required: [count]
          additionalProperties: false
          properties:
            count: { $ref: "#/components/schemas/Amount" }
        - type: object
          description: This many from now on, in place of earlier orders.
          required: [available]
          additionalProperties: false
          properties:
            available: { $ref: "#/components/schemas/Amount" }
            ttlSeconds: { type: integer, minimum: 1, maximum: 604800 }

    Contact:
      type: object
      required: [contact]
      additionalProperties: false
      properties:
        contact: { type: string, maxLength: 256, description: One unverified line. Empty withdraws. }

    Deliveries:
      type: object
      required: [deliveries, reminders]
      properties:
        deliveries: { type: array, items: { $ref: "#/components/schemas/Delivery" } }
        reminders: { $ref: "#/components/schemas/Count", description: Contacts held. }
        wakeUps: { $ref: "#/components/schemas/Count" }
        rowsRead: { $ref: "#/components/schemas/Count" }

    Delivery:
      type: object
      required: [id, type, state, attempts, createdAt, nextAttemptAt, lastStatus, lastError]
      properties:
        id: { type: string, description: The `webhook-id` of every attempt. }
        type: { type: string, examples: [visitor.called] }
        state: { enum: [pending, delivered, failed, stale] }
        attempts: { $ref: "#/components/schemas/Count" }
        createdAt: { $ref: "#/components/schemas/Instant" }
        nextAttemptAt: { type: [string, "null"], format: date-time }
        lastStatus: { type: [integer, "null"] }
        lastError: { type: [string, "null"] }

    Hold:
      type: object
      required: [seconds]
      additionalProperties: false
      properties:
        seconds: { type: integer, minimum: 1, maximum: 3600 }

    Grant:
      type: object
      required: [name, role]
      properties:
        name: { type: string, minLength: 1, maxLength: 64 }
        role: { enum: [reader, support, operator, admin] }
        events: { type: array, minItems: 1, maxItems: 100, items: { $ref: "#/components/schemas/Id" } }
        routes:
          type: array
          maxItems: 20
          items: { type: string }
          description: What an operator who is limited to `events` may guard, besides the routes that those were given.
        expiresAt: { $ref: "#/components/schemas/Instant" }

    NewToken:
      allOf:
        - { $ref: "#/components/schemas/Grant" }
        - { required: [token], properties: { token: { type: string } } }

    Tokens:
      type: object
      required: [tokens]
      properties:
        tokens: { type: array, items: { $ref: "#/components/schemas/Grant" } }

    Audit:
      type: object
      required: [entries, next]
      properties:
        entries: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
        next: { type: [string, "null"] }

    AuditEntry:
      type: object
      required: [id, time, actor, action, event, changes]
      properties:
        id: { type: string }
        time: { $ref: "#/components/schemas/Instant" }
        actor: { type: string }
        action: { type: string, examples: [patch, admit, pass] }
        event: { type: [string, "null"] }
        board: { $ref: "#/components/schemas/Id" }
        target: { type: string }
        changes:
          type: object
          additionalProperties: { type: object, required: [before, after] }

    AllStats:
      type: object
      required: [stats]
      properties:
        stats:
          type: object
          additionalProperties:
            oneOf: [{ $ref: "#/components/schemas/Stats" }, { type: "null" }]

    Report:
      type: object
      required: [joined, admitted, gaveUp, waiting, waitMs, peaks, origin, refusals, estimates, timeline]
      properties:
        from: { $ref: "#/components/schemas/Instant" }
        to: { $ref: "#/components/schemas/Instant" }
        joined: { $ref: "#/components/schemas/Count" }
        admitted: { $ref: "#/components/schemas/Count" }
        forks: { $ref: "#/components/schemas/Count" }
        gaveUp: { $ref: "#/components/schemas/Count" }
        waiting: { $ref: "#/components/schemas/Count" }
        released: { $ref: "#/components/schemas/Count" }
        waitMs:
          type: object
          required: [p50, p90, p99, max]
          additionalProperties: { $ref: "#/components/schemas/Millis" }
        peaks:
          type: object
          required: [waiting, active, joinsPerMinute, admissionsPerMinute]
          additionalProperties: { type: object, required: [count, time] }
        origin: { type: object, required: [responses, errors, meanMs, slowedMinutes, lowestRatePerMinute] }
        refusals: { type: object, additionalProperties: { $ref: "#/components/schemas/Count" } }
        estimates: { type: array, items: { type: string }, description: The fields that are not exact. }
        timeline: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
        timelineCut: { type: boolean }

    Visitor:
      type: object
      required: [reference, status, number, position, story]
      properties:
        reference: { type: string }
        status: { enum: [PREQUEUE, QUEUED, ADMITTED, EXPIRED] }
        reason: { type: [string, "null"] }
        number: { type: integer }
        place: { type: [integer, "null"] }
        position: { type: [integer, "null"] }
        etaMs: { $ref: "#/components/schemas/Millis" }
        sid: { type: [string, "null"] }
        endsAt: { type: [string, "null"], format: date-time }
        story: { type: array, items: { type: object, required: [what, time] } }

    CodeOrder:
      type: object
      required: [count]
      properties:
        count: { type: integer, minimum: 1, maximum: 100000 }
        uses: { type: integer, minimum: 1, maximum: 10000000, default: 1 }

    AddedCodes:
      type: object
      required: [total]
      properties:
        total: { $ref: "#/components/schemas/Count" }
        imported: { $ref: "#/components/schemas/Count" }
        codes: { type: array, items: { type: string }, description: Those that were generated. }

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
        uses: { $ref: "#/components/schemas/Count" }
        used: { $ref: "#/components/schemas/Count" }
        revoked: { type: boolean }
        references: { type: array, items: { type: string } }

    Networks:
      type: object
      required: [networks, sweeps]
      properties:
        networks:
          type: array
          items:
            type: object
            required: [network, joined, atMost, swept]
            properties:
              network: { type: string }
              joined: { $ref: "#/components/schemas/Count" }
              atMost: { $ref: "#/components/schemas/Count" }
              swept: { type: boolean }
        sweeps: { type: array, items: { $ref: "#/components/schemas/Sweep" } }

    SweepOrder:
      type: object
      required: [network]
      properties:
        network: { type: string, examples: [203.0.113.0/24] }

    Sweep:
      type: object
      required: [id, time, network, tickets]
      properties:
        id: { type: [integer, "null"], description: Null in a dry run. }
        time: { type: [string, "null"], format: date-time }
        network: { type: string }
        tickets: { $ref: "#/components/schemas/Count" }

    MoveOrder:
      type: object
      additionalProperties: false
      properties:
        return: { type: string, description: Where the other device goes once it is in. }

    PassOrder:
      type: object
      additionalProperties: false
      properties:
        reference: { type: string, maxLength: 64, description: Whom it is meant for. }
        return: { type: string, description: Where its holder goes once they are in. }
        ttlSeconds: { $ref: "#/components/schemas/Seconds" }

    Link:
      type: object
      required: [url, expiresAt, qr]
      properties:
        url: { type: string }
        expiresAt: { $ref: "#/components/schemas/Instant" }
        qr: { type: [string, "null"], description: "A data: URL of the link's QR code." }

    Member:
      type: object
      required: [sub, blocked, sessions]
      properties:
        sub: { type: string }
        blocked: { type: boolean }
        sessions: { $ref: "#/components/schemas/Count" }
        status: { type: [string, "null"] }
        number: { type: [integer, "null"] }
        rank: { type: [integer, "null"], description: "In a ranked event, after any draw." }
        place: { type: [integer, "null"] }
        position: { type: [integer, "null"] }
        sid: { type: [string, "null"] }
        reason: { type: [string, "null"] }

    Score: { type: integer, minimum: -9007199254740991, maximum: 9007199254740991 }
    Rank: { type: integer, minimum: 1 }

    BoardSettings:
      type: object
      description: boards.md gives the meaning of each. An unknown field is refused.
      properties:
        title: { type: string, maxLength: 200 }
        top: { type: integer, minimum: 1, maximum: 100 }
        endsAt: { $ref: "#/components/schemas/Instant" }
        invites:
          type: object
          properties:
            secret: { $ref: "#/components/schemas/Secret" }
        originAccess:
          type: object
          properties:
            secret: { $ref: "#/components/schemas/Secret" }
        writesPerMinute: { $ref: "#/components/schemas/Limit" }
        expectedViewers: { type: integer, minimum: 1, maximum: 150000 }
      examples: [{ title: Spring league, top: 20, endsAt: "2030-06-01T00:00:00Z" }]

    BoardPatch:
      type: object
      description: A JSON merge patch of BoardSettings, in which null restores a default.
      examples: [{ title: Summer league, top: null }]

    Board:
      $ref: "#/components/schemas/BoardSettings"
      required: [id, top, writesPerMinute, expectedViewers]
      properties:
        id: { $ref: "#/components/schemas/Id" }

    Boards:
      type: object
      required: [boards]
      properties:
        boards:
          type: array
          items: { $ref: "#/components/schemas/Board" }

    BoardStats:
      type: object
      required:
        [members, revision, ended, writes, viewers, messages, snapshots, resyncs, boardCalls, rowsWritten]
      properties:
        members: { $ref: "#/components/schemas/Count" }
        revision: { $ref: "#/components/schemas/Count" }
        ended: { type: boolean }
        writes: { $ref: "#/components/schemas/Count" }
        viewers: { $ref: "#/components/schemas/Count" }
        messages: { $ref: "#/components/schemas/Count" }
        snapshots: { $ref: "#/components/schemas/Count" }
        resyncs: { $ref: "#/components/schemas/Count" }
        boardCalls: { $ref: "#/components/schemas/Count" }
        rowsWritten: { $ref: "#/components/schemas/Count" }

    ScoreWrite:
      type: object
      required: [member]
      additionalProperties: false
      properties:
        member: { type: string, minLength: 1, description: Up to 256 bytes with no space at either end. An invite's `sub`. }
        name: { type: string, maxLength: 100, description: Public. Kept when left out; empty clears. }
        add: { $ref: "#/components/schemas/Score" }
        set: { $ref: "#/components/schemas/Score" }
      oneOf: [required: [add], required: [set]]
      examples: [{ member: m42, name: Otters, add: 25 }]

    Written:
      oneOf:
        - type: object
          description: For one score.
          required: [score, rank, revision]
          properties:
            score: { $ref: "#/components/schemas/Score" }
            rank: { $ref: "#/components/schemas/Rank" }
            revision: { $ref: "#/components/schemas/Count" }
        - type: object
          description: For an import.
          required: [imported, members, revision]
          properties:
            imported: { $ref: "#/components/schemas/Count" }
            members: { $ref: "#/components/schemas/Count" }
            revision: { $ref: "#/components/schemas/Count" }

    Row:
      type: object
      required: [rank, name, score]
      properties:
        rank: { $ref: "#/components/schemas/Rank" }
        name: { type: [string, "null"] }
        score: { $ref: "#/components/schemas/Score" }

    BoardView:
      type: object
      required: [revision, title, endsAt, ended, top]
      properties:
        revision: { $ref: "#/components/schemas/Count" }
        title: { type: [string, "null"] }
        endsAt: { type: [string, "null"], format: date-time }
        ended: { type: boolean }
        top: { type: array, items: { $ref: "#/components/schemas/Row" } }
        me:
          description: Only with an invite. Null if the member is not on the board.
          oneOf: [{ $ref: "#/components/schemas/Row" }, { type: "null" }]
