# This file is generated: see "The generated reference" in docs/internals/architecture.md.
---
openapi: 3.1.0
info:
  title: Anteroom
  version: "1"
  summary: A virtual waiting room.
  description: "Clients must tolerate new fields and new enum values, and treat tickets and session ids as opaque. Every path outside /_anteroom/ belongs to the origin; gate.md says how the gate treats it. A browser's navigation gets a page in place of any problem, with the same status.\n"
  license:
    name: MIT
    identifier: MIT
servers:
  - url: /_anteroom
tags:
  - name: Public
    description: Needs no credentials.
  - name: Visitors
    description: Queueing and sessions. Never cached.
  - name: Operators
    description: Settings and control.
  - name: Pools
    description: Events that share one capacity.
  - name: Boards
    description: Live leaderboards.
  - name: Files
    description: What browsers load.
paths:
  "/v1/events/{event}":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getSummary
      tags:
        - Public
      summary: "Get an event's public summary"
      security: []
      responses:
        "200":
          description: The summary. It may be cached briefly.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Summary"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/page":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getPageText
      tags:
        - Public
      summary: "The waiting page's wording and theme, for a page of your own"
      security: []
      parameters:
        - $ref: "#/components/parameters/lang"
      responses:
        "200":
          description: "Cacheable, and readable from any origin."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PageText"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  /v1/jwks.json:
    get:
      operationId: getKeys
      tags:
        - Public
      summary: The public keys that verify tokens
      security: []
      responses:
        "200":
          description: A JWK Set.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Keys"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/join":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: join
      tags:
        - Visitors
      summary: Join the queue. A visitor who already has a live ticket keeps their place
      security:
        - {}
        - ticket: []
        - ticketCookie: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Application"
      responses:
        "200":
          $ref: "#/components/responses/Standing"
        "400":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "429":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/status":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getStatus
      tags:
        - Visitors
      summary: "Get the visitor's status. With `cursor` or `waitMs`, this is a long poll"
      security:
        - ticket: []
        - ticketCookie: []
      parameters:
        - name: cursor
          in: query
          description: The last revision seen.
          schema:
            type: integer
            minimum: 0
        - name: waitMs
          in: query
          description: "How long to wait for a change. More than 25,000 counts as 25,000."
          schema:
            type: integer
            minimum: 0
      responses:
        "200":
          $ref: "#/components/responses/Standing"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/stream":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: openStream
      tags:
        - Visitors
      summary: Standings as server-sent events
      security:
        - ticket: []
        - ticketCookie: []
      responses:
        "200":
          description: "Each `data` is a standing, and each `id` its revision."
          content:
            text/event-stream: {}
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/socket":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: openSocket
      tags:
        - Visitors
      summary: Standings over a WebSocket
      description: "The ticket may also be offered as a subprotocol, beside `anteroom`."
      security:
        - ticket: []
        - ticketCookie: []
      responses:
        "101":
          description: Each message is a standing.
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "426":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/wait":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/return"
    get:
      operationId: wait
      tags:
        - Visitors
      summary: "The waiting page, for a site that is not behind the Worker"
      security:
        - {}
        - ticketCookie: []
      responses:
        "302":
          $ref: "#/components/responses/Onward"
        "403":
          $ref: "#/components/responses/WaitingPage"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "503":
          description: The queue cannot be reached.
          content:
            text/html: {}
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
  "/v1/events/{event}/choose":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/return"
    get:
      operationId: choose
      tags:
        - Visitors
      summary: "A page on which a visitor chooses among the open events in this event's pool"
      security: []
      responses:
        "429":
          description: The page. It takes no place.
          content:
            text/html: {}
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/enter":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/return"
    get:
      operationId: enter
      tags:
        - Visitors
      summary: Collect a free slot
      description: "The gate sets a cookie and redirects here. A visitor who sends that cookie back joins the queue, if they have no ticket yet. Clients do not need to call this route."
      security:
        - {}
        - ticketCookie: []
      responses:
        "302":
          $ref: "#/components/responses/Onward"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    post:
      tags:
        - Visitors
      summary: Collect a free slot for a form. The body is ignored
      security:
        - {}
        - ticketCookie: []
      responses:
        "303":
          $ref: "#/components/responses/Onward"
        "307":
          $ref: "#/components/responses/Onward"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    put:
      tags:
        - Visitors
      summary: Collect a free slot for a form. The body is ignored
      security:
        - {}
        - ticketCookie: []
      responses:
        "303":
          $ref: "#/components/responses/Onward"
        "307":
          $ref: "#/components/responses/Onward"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    patch:
      tags:
        - Visitors
      summary: Collect a free slot for a form. The body is ignored
      security:
        - {}
        - ticketCookie: []
      responses:
        "303":
          $ref: "#/components/responses/Onward"
        "307":
          $ref: "#/components/responses/Onward"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    delete:
      tags:
        - Visitors
      summary: Collect a free slot for a form. The body is ignored
      security:
        - {}
        - ticketCookie: []
      responses:
        "303":
          $ref: "#/components/responses/Onward"
        "307":
          $ref: "#/components/responses/Onward"
        "429":
          $ref: "#/components/responses/WaitingPage"
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  /v1/keepalive:
    post:
      operationId: keepAlive
      tags:
        - Visitors
      summary: Renew a session if it is due for renewal. shop.js calls this route
      description: "Renews the session of `event` if that is given. Otherwise it renews the session of the event that guards `page`, or failing that the visitor's latest session."
      security:
        - {}
        - tokenCookie: []
      parameters:
        - name: event
          in: query
          schema:
            type: string
        - name: page
          in: query
          schema:
            type: string
      responses:
        "200":
          description: There is a session. A fresh token is set as a cookie.
          content:
            application/json:
              schema:
                type: object
                required:
                  - nextRenewalMs
                properties:
                  nextRenewalMs:
                    $ref: "#/components/schemas/Count"
        "204":
          description: There is no session.
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/renew":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: renew
      tags:
        - Visitors
      summary: Get a fresh token for a live session
      security:
        - token: []
        - tokenCookie: []
      responses:
        "200":
          $ref: "#/components/responses/Standing"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/session":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getSession
      tags:
        - Visitors
      summary: "Ask whether a token's session is live"
      security:
        - token: []
        - tokenCookie: []
      responses:
        "200":
          description: The session is live.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Session"
        "401":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/leave":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: leave
      tags:
        - Visitors
      summary: End the session and free its slot
      security:
        - token: []
        - tokenCookie: []
      responses:
        "204":
          description: Done. Safe to repeat.
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/notify":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getContact
      tags:
        - Visitors
      summary: "Get the contact to which this ticket's reminders go"
      security:
        - ticket: []
        - ticketCookie: []
      responses:
        "200":
          description: The contact. It is empty if there is none.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Contact"
        "401":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    post:
      operationId: notify
      tags:
        - Visitors
      summary: "Ask for reminders, if the event has a webhook"
      security:
        - ticket: []
        - ticketCookie: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Contact"
      responses:
        "204":
          description: Stored in place of any earlier contact.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/move":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: offerMove
      tags:
        - Visitors
      summary: Make a link that takes this place to another device
      security:
        - ticket: []
        - ticketCookie: []
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/MoveOrder"
      responses:
        "200":
          description: The place stays where it is until the link is used.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/code":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: sendCode
      tags:
        - Visitors
      summary: "Submit an access code from the waiting page's form"
      security: []
      parameters:
        - $ref: "#/components/parameters/return"
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              $ref: "#/components/schemas/NamedCode"
      responses:
        "303":
          $ref: "#/components/responses/Onward"
        "400":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/events/{event}/link":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: showLink
      tags:
        - Visitors
      summary: The page for a pass or a move link. Opening it does not use the link up
      security: []
      parameters:
        - name: key
          in: query
          required: true
          schema:
            type: string
        - name: return
          in: query
          schema:
            type: string
      responses:
        "200":
          description: A page with a button.
          content:
            text/html: {}
        "400":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "410":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
    post:
      operationId: useLink
      tags:
        - Visitors
      summary: "Use a pass or a move link. The link's page submits this request"
      security: []
      parameters:
        - name: key
          in: query
          required: true
          schema:
            type: string
        - name: return
          in: query
          schema:
            type: string
      responses:
        "303":
          description: "To the wait page, with the ticket in its cookie."
        "307":
          description: "To the same URL, with a cookie that the browser must send back."
        "400":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "410":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  /v1/admin/me:
    get:
      operationId: getMe
      tags:
        - Operators
      summary: What this token may do
      responses:
        "200":
          description: "The token's name and role."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Me"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  /v1/admin/tokens:
    get:
      operationId: listTokens
      tags:
        - Operators
      summary: The named tokens
      responses:
        "200":
          description: "The tokens, without their secrets."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Tokens"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
    post:
      operationId: createToken
      tags:
        - Operators
      summary: Make a named token
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Grant"
      responses:
        "200":
          description: The token is shown only this once.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewToken"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
  "/v1/admin/tokens/{name}":
    parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
    delete:
      operationId: revokeToken
      tags:
        - Operators
      summary: Revoke a named token
      responses:
        "204":
          description: Revoked.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
  /v1/admin/staff:
    get:
      operationId: listStaff
      tags:
        - Operators
      summary: The roles of those who sign in through Cloudflare Access
      responses:
        "200":
          description: "The roles, by email address."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Staff"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
  "/v1/admin/staff/{email}":
    parameters:
      - name: email
        in: path
        required: true
        schema:
          type: string
        example: ana@example.com
    put:
      operationId: putStaff
      tags:
        - Operators
      summary: "Give someone a role, or replace theirs"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/StaffRole"
      responses:
        "200":
          description: Their role.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/StaffRole"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
    delete:
      operationId: removeStaff
      tags:
        - Operators
      summary: "Take someone's role away"
      responses:
        "204":
          description: Removed.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
  "/v1/admin/subjects/{sub}":
    parameters:
      - $ref: "#/components/parameters/sub"
    delete:
      operationId: eraseMember
      tags:
        - Operators
      summary: "Erase a member from every event, board, contact list and audit entry"
      responses:
        "204":
          description: "The member's id and contact have been erased everywhere. Safe to repeat."
        "202":
          description: "The erasure continues in the background. The audit log gets an `erase` entry when it has finished."
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: admin
  /v1/admin/audit:
    get:
      operationId: getAudit
      tags:
        - Operators
      summary: Read the audit log
      parameters:
        - name: event
          in: query
          schema:
            $ref: "#/components/schemas/Id"
        - name: pool
          in: query
          schema:
            $ref: "#/components/schemas/Id"
        - name: board
          in: query
          schema:
            $ref: "#/components/schemas/Id"
        - name: origins
          in: query
          schema:
            type: boolean
            default: true
        - name: before
          in: query
          description: "The `next` value from the previous page."
          schema:
            type: string
        - name: limit
          in: query
          schema:
            type: integer
            minimum: 1
            maximum: 1000
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: Newest first. A Link header names the next page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Audit"
            text/csv: {}
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  /v1/admin/stats:
    get:
      operationId: getAllStats
      tags:
        - Operators
      summary: The counts of many events
      parameters:
        - name: events
          in: query
          description: "Event ids, separated by commas."
          schema:
            type: string
      responses:
        "200":
          description: "The counts, by event id. An event whose Room did not respond has null."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AllStats"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  /v1/admin/events:
    get:
      operationId: listEvents
      tags:
        - Operators
      summary: "Every event's settings"
      responses:
        "200":
          description: The events.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Events"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getEvent
      tags:
        - Operators
      summary: "An event's settings"
      responses:
        "200":
          $ref: "#/components/responses/Event"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
    put:
      operationId: putEvent
      tags:
        - Operators
      summary: "Create an event, or replace its settings"
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CompleteSettings"
      responses:
        "200":
          $ref: "#/components/responses/Event"
        "202":
          $ref: "#/components/responses/EventPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    patch:
      operationId: patchEvent
      tags:
        - Operators
      summary: Change some settings
      description: "An origin may change `stock` alone, and is shown only `id` and `stock`."
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SettingsPatch"
      responses:
        "200":
          description: "The settings, without their secrets."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PatchedEvent"
        "202":
          description: "The change is stored, and the Room has yet to confirm it."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PatchedEvent"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: operator
    delete:
      operationId: deleteEvent
      tags:
        - Operators
      summary: Remove an event and its queue
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      responses:
        "204":
          description: Removed.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/stats":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getStats
      tags:
        - Operators
      summary: "The event's counts"
      responses:
        "200":
          $ref: "#/components/responses/Stats"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
        - origin: []
      x-least-role: reader
  "/v1/admin/events/{event}/history":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getHistory
      tags:
        - Operators
      summary: What happened in each minute
      parameters:
        - name: minutes
          in: query
          schema:
            type: integer
            minimum: 1
            maximum: 10080
            default: 180
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: Oldest first. Minutes in which nothing happened are left out.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/History"
            text/csv: {}
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/report":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getReport
      tags:
        - Operators
      summary: The report of the sale so far
      parameters:
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: Since the event was made or last reset.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Report"
            text/csv: {}
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/visitors/{reference}":
    parameters:
      - $ref: "#/components/parameters/event"
      - name: reference
        in: path
        required: true
        schema:
          type: string
    get:
      operationId: getVisitor
      tags:
        - Operators
      summary: "One visitor, by the reference on their page"
      responses:
        "200":
          description: "The visitor's status and history."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Visitor"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: support
  "/v1/admin/events/{event}/passes":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: issuePass
      tags:
        - Operators
      summary: Make a link whose holder goes first
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PassOrder"
      responses:
        "200":
          description: "The link, which works once."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Link"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: support
  "/v1/admin/events/{event}/codes":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: exportCodes
      tags:
        - Operators
      summary: "Every access code, as CSV"
      responses:
        "200":
          description: "The columns are `code` and `uses`."
          content:
            text/csv: {}
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    post:
      operationId: addCodes
      tags:
        - Operators
      summary: "Generate access codes, or import them"
      description: "`dryRun` works only when you import a file."
      parameters:
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CodeOrder"
          text/csv:
            schema:
              type: string
              description: "Up to 1 GiB, all or nothing."
            example: "code,uses\nFANS-2027,500\n"
      responses:
        "200":
          description: The codes are stored.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedCodes"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/codes/stats":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: countCodes
      tags:
        - Operators
      summary: How many access codes there are
      responses:
        "200":
          description: "The number of codes, including revoked codes."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedCodes"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/codes/lookup":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: lookUpCode
      tags:
        - Operators
      summary: An access code and its uses
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NamedCode"
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AccessCode"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: support
  "/v1/admin/events/{event}/codes/revoke":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: revokeCode
      tags:
        - Operators
      summary: Refuse an access code from now on
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NamedCode"
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AccessCode"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: support
  "/v1/admin/events/{event}/codes/restore":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: restoreCode
      tags:
        - Operators
      summary: "Set an access code's number of uses. This also restores a revoked code"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NamedCode"
              properties:
                uses:
                  type: integer
                  minimum: 1
                  maximum: 10000000
                  default: 1
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AccessCode"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/codes/refund":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: refundCode
      tags:
        - Operators
      summary: Give an access code one of its uses back
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NamedCode"
      responses:
        "200":
          description: The code.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AccessCode"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: support
  "/v1/admin/events/{event}/networks":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: listNetworks
      tags:
        - Operators
      summary: "The networks with the most tickets, and the sweeps"
      responses:
        "200":
          description: The busiest first.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Networks"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/sweeps":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: sweep
      tags:
        - Operators
      summary: "Sweep a network, which ends its waiting tickets and refuses its joins"
      parameters:
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SweepOrder"
      responses:
        "200":
          description: The sweep.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Sweep"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/sweeps/{sweep}":
    parameters:
      - $ref: "#/components/parameters/event"
      - name: sweep
        in: path
        required: true
        schema:
          type: string
    delete:
      operationId: liftSweep
      tags:
        - Operators
      summary: Lift a sweep
      responses:
        "200":
          description: The sweep that was lifted.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Sweep"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/preview":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: previewPage
      tags:
        - Operators
      summary: "Render the waiting page, with changes that are not saved"
      parameters:
        - name: state
          in: query
          schema:
            enum:
              - scheduled
              - prequeue
              - draw
              - drawn
              - ranked
              - queued
              - paused
              - restock
              - admitted
              - soldOut
              - closed
              - expired
              - moved
              - code
              - challenge
              - invite
              - refused
              - limited
              - cookies
              - unavailable
        - $ref: "#/components/parameters/lang"
        - $ref: "#/components/parameters/new"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SettingsPatch"
      responses:
        "200":
          description: The page.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Preview"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/readiness":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: getReadiness
      tags:
        - Operators
      summary: "Check whether people are getting in, and find likely mistakes"
      responses:
        "200":
          description: "The state of the sale, and any findings."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Readiness"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
    post:
      operationId: checkDraft
      tags:
        - Operators
      summary: Find likely mistakes in changes that are not saved yet
      parameters:
        - $ref: "#/components/parameters/new"
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/SettingsPatch"
      responses:
        "200":
          description: "The `findings` that the settings alone show, as in `Readiness`."
          content:
            application/json:
              schema:
                type: object
                required:
                  - findings
                properties:
                  findings:
                    type: array
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/admit":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: admit
      tags:
        - Operators
      summary: Admit visitors in addition to the rate. The cap still applies
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/AdmitOrder"
      responses:
        "200":
          $ref: "#/components/responses/Stats"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: operator
  "/v1/admin/events/{event}/sessions/{sid}/release":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/sid"
    post:
      operationId: releaseSession
      tags:
        - Operators
      summary: Free a slot
      responses:
        "200":
          $ref: "#/components/responses/Stats"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: support
  "/v1/admin/events/{event}/sessions/{sid}/hold":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/sid"
    post:
      operationId: holdSession
      tags:
        - Operators
      summary: Keep a session live through a payment
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Hold"
      responses:
        "200":
          $ref: "#/components/responses/Stats"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: operator
  "/v1/admin/events/{event}/deliveries":
    parameters:
      - $ref: "#/components/parameters/event"
    get:
      operationId: listDeliveries
      tags:
        - Operators
      summary: "Pending, held, failed and recent webhook deliveries"
      responses:
        "200":
          description: Up to 100 of each.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Deliveries"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/deliveries/test":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: sendTest
      tags:
        - Operators
      summary: "Send a `webhook.test`"
      responses:
        "202":
          $ref: "#/components/responses/Queued"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/deliveries/resume":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: resumeDeliveries
      tags:
        - Operators
      summary: "Switch the webhook on again after a 410, and send what was held"
      responses:
        "204":
          description: The webhook is on.
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/deliveries/{id}/retry":
    parameters:
      - $ref: "#/components/parameters/event"
      - name: id
        in: path
        required: true
        schema:
          type: string
    post:
      operationId: retryDelivery
      tags:
        - Operators
      summary: "Retry a listed delivery now, if its message is still true"
      responses:
        "202":
          $ref: "#/components/responses/Queued"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/subjects/{sub}":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/sub"
    get:
      operationId: getSubject
      tags:
        - Operators
      summary: "One invited member's place and outcome"
      responses:
        "200":
          $ref: "#/components/responses/Member"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/events/{event}/subjects/{sub}/block":
    parameters:
      - $ref: "#/components/parameters/event"
      - $ref: "#/components/parameters/sub"
    post:
      operationId: blockSubject
      tags:
        - Operators
      summary: "End a member's place or session, and refuse them"
      responses:
        "200":
          $ref: "#/components/responses/Member"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    delete:
      operationId: unblockSubject
      tags:
        - Operators
      summary: Lift a block
      responses:
        "200":
          $ref: "#/components/responses/Member"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/events/{event}/reset":
    parameters:
      - $ref: "#/components/parameters/event"
    post:
      operationId: resetEvent
      tags:
        - Operators
      summary: "Empty the event, ending every ticket and token"
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      responses:
        "200":
          description: "The event's stats. If the Room did not respond after the reset, the event's settings."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AfterReset"
        "202":
          $ref: "#/components/responses/EventPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  /v1/admin/pools:
    get:
      operationId: listPools
      tags:
        - Pools
      summary: "Every pool's settings"
      responses:
        "200":
          description: The pools.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Pools"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/pools/{pool}":
    parameters:
      - $ref: "#/components/parameters/pool"
    get:
      operationId: getPool
      tags:
        - Pools
      summary: "A pool's settings"
      responses:
        "200":
          $ref: "#/components/responses/Pool"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
    put:
      operationId: putPool
      tags:
        - Pools
      summary: "Create a pool, or replace its settings"
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PoolSettings"
              required:
                - ratePerMinute
              examples:
                - title: Arena tour
                  ratePerMinute: 600
                  maxActive: 2000
                  routes:
                    - /checkout/*
      responses:
        "200":
          $ref: "#/components/responses/Pool"
        "202":
          $ref: "#/components/responses/PoolPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    patch:
      operationId: patchPool
      tags:
        - Pools
      summary: Change some settings
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              description: A JSON merge patch of PoolSettings.
              examples:
                - state: paused
      responses:
        "200":
          $ref: "#/components/responses/Pool"
        "202":
          $ref: "#/components/responses/PoolPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: operator
    delete:
      operationId: deletePool
      tags:
        - Pools
      summary: Remove a pool that has no events
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      responses:
        "204":
          description: Removed.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/pools/{pool}/stats":
    parameters:
      - $ref: "#/components/parameters/pool"
    get:
      operationId: getPoolStats
      tags:
        - Pools
      summary: "The pool's counts, and those of each of its events"
      responses:
        "200":
          description: The current counts.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PoolStats"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
        - origin: []
      x-least-role: reader
  "/v1/admin/pools/{pool}/report":
    parameters:
      - $ref: "#/components/parameters/pool"
    get:
      operationId: getPoolReport
      tags:
        - Pools
      summary: "The report of all of the pool's events so far"
      parameters:
        - $ref: "#/components/parameters/format"
      responses:
        "200":
          description: "The counts and waits of an event's report, in all and for each event."
          content:
            application/json:
              schema:
                type: object
                required:
                  - pool
                  - joined
                  - admitted
                  - waitMs
                  - events
                  - estimates
                  - timeline
            text/csv: {}
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/boards/{board}":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: viewBoard
      tags:
        - Boards
      summary: "The top rows. With an invite, also the member's own row"
      security:
        - {}
        - invite: []
        - inviteCookie: []
      responses:
        "200":
          description: "Readable from any origin. Without an invite, cacheable for a second."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BoardView"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/boards/{board}/socket":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: watchBoard
      tags:
        - Boards
      summary: "A snapshot, then updates, over a WebSocket"
      description: "The invite may also be offered as a subprotocol, beside `anteroom`."
      security:
        - {}
        - invite: []
        - inviteCookie: []
      parameters:
        - name: resync
          in: query
          description: Send this when reconnecting after a missed update or a dropped connection. It is used only for statistics.
          schema:
            enum:
              - 1
      responses:
        "101":
          description: boards.md describes the messages.
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "426":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  "/v1/boards/{board}/page":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: getBoardPage
      tags:
        - Boards
      summary: "A live page, which any site may frame"
      security: []
      responses:
        "200":
          description: The page.
          content:
            text/html: {}
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
  /v1/admin/boards:
    get:
      operationId: listBoards
      tags:
        - Boards
      summary: "Every board's settings"
      responses:
        "200":
          description: The boards.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Boards"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/boards/{board}":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: getBoard
      tags:
        - Boards
      summary: "A board's settings"
      responses:
        "200":
          $ref: "#/components/responses/Board"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
    put:
      operationId: putBoard
      tags:
        - Boards
      summary: "Create a board, or replace its settings"
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BoardSettings"
              examples:
                - title: Spring league
                  top: 20
                  endsAt: "2030-06-01T00:00:00Z"
      responses:
        "200":
          $ref: "#/components/responses/Board"
        "202":
          $ref: "#/components/responses/BoardPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    patch:
      operationId: patchBoard
      tags:
        - Boards
      summary: Change some settings
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BoardPatch"
      responses:
        "200":
          $ref: "#/components/responses/Board"
        "202":
          $ref: "#/components/responses/BoardPending"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
    delete:
      operationId: deleteBoard
      tags:
        - Boards
      summary: Remove a board and its scores
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/dryRun"
      responses:
        "204":
          description: Removed.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "412":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  "/v1/admin/boards/{board}/stats":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: getBoardStats
      tags:
        - Boards
      summary: "The board's counts"
      responses:
        "200":
          description: "The counts. `writes` and the other counts of activity start again from 0 when the board's Durable Object restarts."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BoardStats"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
        - origin: []
      x-least-role: reader
  "/v1/admin/boards/{board}/scores":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: exportScores
      tags:
        - Boards
      summary: "Every member, as CSV"
      responses:
        "200":
          description: "The columns are `rank`, `member`, `name` and `score`."
          content:
            text/csv: {}
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
    post:
      operationId: writeScores
      tags:
        - Boards
      summary: "Change one score, or import many"
      description: "`dryRun` works only when you import a file."
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
        - $ref: "#/components/parameters/dryRun"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ScoreWrite"
          text/csv:
            schema:
              type: string
              description: "Up to 1 GiB, all or nothing."
            example: "member,name,score\n007,Otters,1200\n"
      responses:
        "200":
          description: The write is durable.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Written"
        "429":
          $ref: "#/components/responses/TooManyWrites"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "422":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - origin: []
      x-least-role: operator
  "/v1/admin/boards/{board}/members":
    parameters:
      - $ref: "#/components/parameters/board"
    get:
      operationId: listMembers
      tags:
        - Boards
      summary: "Some members in the order of their ranks, with their ids"
      parameters:
        - name: from
          in: query
          description: The first rank.
          schema:
            type: integer
            minimum: 1
            maximum: 1000000
            default: 1
        - name: limit
          in: query
          schema:
            type: integer
            minimum: 1
            maximum: 500
            default: 50
      responses:
        "200":
          description: The members.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Members"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/v1/admin/boards/{board}/members/{member}":
    parameters:
      - $ref: "#/components/parameters/board"
      - $ref: "#/components/parameters/member"
    get:
      operationId: getMember
      tags:
        - Boards
      summary: "One member's score and rank"
      responses:
        "200":
          description: The member.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Row"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
        - origin: []
      x-least-role: reader
    delete:
      operationId: removeMember
      tags:
        - Boards
      summary: Take a member off the board
      responses:
        "204":
          description: Done. Safe to repeat.
        "429":
          $ref: "#/components/responses/TooManyWrites"
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  /v1/admin/guard:
    get:
      operationId: getGuard
      tags:
        - Operators
      summary: "Which event guards a URL, and why"
      parameters:
        - name: url
          in: query
          required: true
          description: "An http(s) URL, or a path on this host."
          schema:
            type: string
          example: /tickets/42
        - name: time
          in: query
          description: The time to check. The default is now.
          schema:
            $ref: "#/components/schemas/Instant"
        - name: method
          in: query
          schema:
            type: string
            default: GET
      responses:
        "200":
          description: "The guard, and every event whose routes cover the URL, highest first."
          content:
            application/json:
              schema:
                type: object
                required:
                  - url
                  - time
                  - event
                  - covering
                properties:
                  url:
                    type: string
                  time:
                    $ref: "#/components/schemas/Instant"
                  event:
                    type:
                      - string
                      - "null"
                  covering:
                    type: array
                    items:
                      type: object
                      required:
                        - event
                        - priority
                        - route
                        - verdict
                        - sessionsGoOn
                      properties:
                        event:
                          $ref: "#/components/schemas/Id"
                        priority:
                          type: integer
                        route:
                          type: string
                        verdict:
                          enum:
                            - guards
                            - outranked
                            - "off"
                            - notYet
                            - finished
                            - bypassRoute
                            - bypassExtension
                        sessionsGoOn:
                          type: boolean
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  /v1/admin/routes/check:
    post:
      operationId: checkRoutes
      tags:
        - Operators
      summary: "Whether some events' routes would overlap each other"
      description: "This check does not read or change any stored event. It accepts at most 5,000 routes."
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required:
                - events
              properties:
                events:
                  type: array
                  items:
                    $ref: "#/components/schemas/PlannedRoutes"
            example:
              events:
                - id: spring
                  routes:
                    - /spring/*
                - id: summer
                  routes:
                    - /summer/*
      responses:
        "204":
          description: No two events with the same priority overlap.
        "400":
          $ref: "#/components/responses/Problem"
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "409":
          $ref: "#/components/responses/Problem"
        "413":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
      x-least-role: operator
  /v1/admin/metrics:
    get:
      operationId: getMetrics
      tags:
        - Operators
      summary: Prometheus metrics
      parameters:
        - name: event
          in: query
          description: "Only this event. With no parameter, every Room, Pool and Board is called."
          schema:
            $ref: "#/components/schemas/Id"
          example: sale
        - name: pool
          in: query
          description: Only this pool and its events.
          schema:
            $ref: "#/components/schemas/Id"
        - name: board
          in: query
          description: Only this board.
          schema:
            $ref: "#/components/schemas/Id"
          example: league
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain: {}
        "401":
          $ref: "#/components/responses/Problem"
        "403":
          $ref: "#/components/responses/Problem"
        "404":
          $ref: "#/components/responses/Problem"
        "503":
          $ref: "#/components/responses/Unavailable"
      security:
        - admin: []
        - reader: []
      x-least-role: reader
  "/{file}":
    get:
      operationId: getFile
      tags:
        - Files
      summary: "A script, style sheet or other file that pages load"
      description: "The name may hold slashes. The dashboard is `admin/`."
      security: []
      parameters:
        - name: file
          in: path
          required: true
          schema:
            type: string
          example: client.js
      responses:
        "200":
          description: The file.
        "304":
          description: It has not changed.
        "404":
          $ref: "#/components/responses/Problem"
components:
  securitySchemes:
    ticket:
      type: apiKey
      in: header
      name: Anteroom-Ticket
    ticketCookie:
      type: apiKey
      in: cookie
      name: "anteroom_ticket_{event}"
    token:
      type: apiKey
      in: header
      name: Anteroom-Token
    tokenCookie:
      type: apiKey
      in: cookie
      name: "anteroom_token_{event}"
    invite:
      type: apiKey
      in: header
      name: Anteroom-Invite
    inviteCookie:
      type: apiKey
      in: cookie
      name: "anteroom_invite_{board}"
    admin:
      type: http
      scheme: bearer
      description: "ADMIN_TOKEN, or a named token with the route's `x-least-role` or a higher one."
    reader:
      type: http
      scheme: bearer
      description: "READ_TOKEN, or any named token."
    origin:
      type: http
      scheme: bearer
      description: "The event's or pool's or board's originAccess.secret."
  parameters:
    event:
      name: event
      in: path
      required: true
      schema:
        $ref: "#/components/schemas/Id"
    pool:
      name: pool
      in: path
      required: true
      schema:
        $ref: "#/components/schemas/Id"
    board:
      name: board
      in: path
      required: true
      schema:
        $ref: "#/components/schemas/Id"
    member:
      name: member
      in: path
      required: true
      description: "A member's id, which is their invite's `sub`."
      schema:
        type: string
    format:
      name: format
      in: query
      description: The response format. By default the Accept header decides.
      schema:
        enum:
          - json
          - csv
    ifMatch:
      name: If-Match
      in: header
      description: The ETag of the settings that the change is meant for.
      schema:
        type: string
    ifNoneMatch:
      name: If-None-Match
      in: header
      description: "Send `*` to create the item only if it does not exist yet."
      schema:
        type: string
    dryRun:
      name: dryRun
      in: query
      description: "Returns the response that the change would get, without making the change."
      schema:
        type: boolean
    new:
      name: new
      in: query
      description: "The event does not exist yet, and the body has all of its settings."
      schema:
        type: boolean
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: Requests that repeat this key within a day take effect only once.
      schema:
        type: string
        minLength: 1
        maxLength: 255
    sid:
      name: sid
      in: path
      required: true
      description: "A token's `sid`."
      schema:
        type: string
    sub:
      name: sub
      in: path
      required: true
      description: "An invite's `sub`."
      schema:
        type: string
    lang:
      name: lang
      in: query
      description: "Languages, as in Accept-Language."
      schema:
        type: string
      example: "ko,en"
    return:
      name: return
      in: query
      required: true
      description: "Where to go once admitted. A path, or for `wait`, a URL on this site or an allowed origin."
      schema:
        type: string
      example: /tickets
  headers:
    Retry-After:
      required: true
      description: Seconds.
      schema:
        type: integer
  responses:
    Problem:
      description: "Refused. The `code` says why."
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
    Unavailable:
      description: "Overloaded, unreachable or not yet set up."
      headers:
        Retry-After:
          $ref: "#/components/headers/Retry-After"
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
    WaitingPage:
      description: "The waiting page, or one that says why the visitor cannot join."
      headers:
        Retry-After:
          $ref: "#/components/headers/Retry-After"
      content:
        text/html: {}
    Onward:
      description: "To `return`, or to a step on the way there."
      headers:
        Location:
          required: true
          schema:
            type: string
    Standing:
      description: Where the visitor stands. A new ticket or token is also set as a cookie.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Standing"
    Event:
      description: "The settings, without their secrets."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Event"
    EventPending:
      description: "The change is stored, and the Room has yet to confirm it."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Event"
    Stats:
      description: "The event's counts."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Stats"
    Queued:
      description: The delivery is due now.
      content:
        application/json:
          schema:
            type: object
            required:
              - id
            properties:
              id:
                type: string
    Member:
      description: The member.
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Member"
    Pool:
      description: "The settings, without their secrets."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Pool"
    PoolPending:
      description: "The change is stored, and the Pool or one of its Rooms has yet to confirm it."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Pool"
    Board:
      description: "The settings, without their secrets."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Board"
    BoardPending:
      description: "The change is stored, and the Board has yet to confirm it."
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Board"
    TooManyWrites:
      description: "Over the board's `writesPerMinute`."
      headers:
        Retry-After:
          $ref: "#/components/headers/Retry-After"
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
  schemas:
    Count:
      type: integer
      minimum: 0
    Amount:
      type: integer
      minimum: 0
      maximum: 10000000
    Seconds:
      type: integer
      minimum: 2
      maximum: 604800
    Millis:
      type:
        - integer
        - "null"
      minimum: 0
      description: Null when unknown.
    Problem:
      type: object
      required:
        - code
        - detail
      properties:
        code:
          type: string
          description: Stable; api.md lists them.
          examples:
            - invalid_ticket
        reason:
          enum:
            - code_revoked
            - code_spent
            - token_replaced
          description: "A more specific cause than `code`."
        detail:
          type: string
          description: Names the field or the cause. Several faults in settings have a line each.
        errors:
          type: array
          items:
            type: string
          description: "Each fault, if settings have more than one."
        status:
          type: integer
    Application:
      type: object
      additionalProperties: false
      properties:
        invite:
          type: string
          description: An HS256 JWT made by the shop.
        code:
          type: string
          description: An access code. Send an Idempotency-Key with it.
        turnstile:
          type: string
          description: "The Turnstile widget's token."
    Session:
      type: object
      required:
        - sid
        - sub
        - via
        - expiresAt
      properties:
        via:
          type: string
          description: "`queue` for a session. Otherwise `off`, `bypass` or `visit`."
        sid:
          type: string
        sub:
          type: string
        expiresAt:
          $ref: "#/components/schemas/Instant"
    Summary:
      type: object
      required:
        - id
        - state
        - waiting
        - etaMs
        - order
      properties:
        id:
          $ref: "#/components/schemas/Id"
        state:
          enum:
            - scheduled
            - prequeue
            - open
            - paused
            - closed
            - "off"
        waiting:
          $ref: "#/components/schemas/Count"
        etaMs:
          $ref: "#/components/schemas/Millis"
        order:
          enum:
            - fifo
            - draw
            - ranked
        title:
          type: string
        message:
          type: string
        stock:
          $ref: "#/components/schemas/Count"
        preQueueAt:
          $ref: "#/components/schemas/Instant"
        drawAt:
          $ref: "#/components/schemas/Instant"
        opensAt:
          $ref: "#/components/schemas/Instant"
        closesAt:
          $ref: "#/components/schemas/Instant"
        codeRequired:
          const: true
        turnstileSiteKey:
          type: string
        draw:
          type: object
          required:
            - seedHash
          properties:
            seedHash:
              type: string
            seed:
              type: string
            entrants:
              $ref: "#/components/schemas/Count"
    PageText:
      type: object
      required:
        - lang
        - dir
        - strings
      properties:
        lang:
          type: string
          description: The BCP 47 tag of the language that was chosen.
        dir:
          enum:
            - ltr
            - rtl
          description: The direction in which that language is written.
        strings:
          type: object
          additionalProperties:
            type: string
        title:
          type:
            - string
            - "null"
        logoUrl:
          type:
            - string
            - "null"
        color:
          type:
            - string
            - "null"
        loginUrl:
          type:
            - string
            - "null"
          description: "Where a member signs in. Replace `{return}` with the encoded URL of the page to come back to."
    Keys:
      type: object
      required:
        - keys
      properties:
        keys:
          type: array
          items:
            type: object
            required:
              - kty
              - crv
              - kid
              - x
              - "y"
              - alg
              - use
            additionalProperties: false
            properties:
              kty:
                const: EC
              crv:
                const: P-256
              kid:
                type: string
              x:
                type: string
              "y":
                type: string
              alg:
                const: ES256
              use:
                const: sig
    CompleteSettings:
      $ref: "#/components/schemas/Settings"
      anyOf:
        - required:
            - ratePerMinute
        - required:
            - pool
      description: An unknown field is refused.
      examples:
        - title: Summer tickets
          routes:
            - /tickets/*
          ratePerMinute: 600
          maxActive: 2000
          opensAt: "2030-03-01T09:00:00+09:00"
          allowedOrigins:
            - "https://shop.example.com"
          cookie:
            domain: example.com
          page:
            color: "#0a5"
            strings: {}
    SettingsPatch:
      type: object
      description: "A JSON merge patch of Settings, in which null restores a default. Its `expected` maps JSON Pointers to the values that it is meant to replace."
      examples:
        - state: paused
          message: Back in ten minutes.
          maxActive: ~
    Event:
      $ref: "#/components/schemas/Settings"
      required:
        - id
        - routes
        - state
      properties:
        id:
          $ref: "#/components/schemas/Id"
    PatchedEvent:
      description: "An operator gets the whole `Event`, and an origin only `id` and `stock`."
      $ref: "#/components/schemas/Settings"
      required:
        - id
      properties:
        id:
          $ref: "#/components/schemas/Id"
    Events:
      type: object
      required:
        - events
      properties:
        events:
          type: array
          items:
            $ref: "#/components/schemas/Event"
    AfterReset:
      anyOf:
        - $ref: "#/components/schemas/Stats"
        - $ref: "#/components/schemas/Event"
    History:
      type: object
      required:
        - minutes
      properties:
        minutes:
          type: array
          items:
            type: object
            required:
              - time
              - joined
              - admitted
              - missed
              - released
              - waiting
              - active
              - waitMeanMs
              - waitMaxMs
              - refusals
              - changes
            properties:
              time:
                $ref: "#/components/schemas/Instant"
              joined:
                $ref: "#/components/schemas/Count"
              admitted:
                $ref: "#/components/schemas/Count"
              missed:
                $ref: "#/components/schemas/Count"
              released:
                $ref: "#/components/schemas/Count"
              waiting:
                $ref: "#/components/schemas/Count"
              active:
                $ref: "#/components/schemas/Count"
              waitMeanMs:
                $ref: "#/components/schemas/Millis"
              waitMaxMs:
                $ref: "#/components/schemas/Millis"
              refusals:
                type: object
                description: "The counts, by error code."
                additionalProperties:
                  $ref: "#/components/schemas/Count"
              changes:
                type: object
                description: New values by setting.
              originResponses:
                $ref: "#/components/schemas/Count"
              originErrors:
                $ref: "#/components/schemas/Count"
              originMeanMs:
                $ref: "#/components/schemas/Millis"
              pacedRatePerMinute:
                type:
                  - integer
                  - "null"
              browsing:
                $ref: "#/components/schemas/Count"
    Preview:
      type: object
      required:
        - html
      properties:
        html:
          type: string
    AdmitOrder:
      oneOf:
        - type: object
          description: Admit this many more visitors.
          required:
            - count
          additionalProperties: false
          properties:
            count:
              $ref: "#/components/schemas/Amount"
        - type: object
          description: Admit this many visitors from now on. This replaces any earlier requests.
          required:
            - available
          additionalProperties: false
          properties:
            available:
              $ref: "#/components/schemas/Amount"
            ttlSeconds:
              type: integer
              minimum: 1
              maximum: 604800
    Contact:
      type: object
      required:
        - contact
      additionalProperties: false
      properties:
        contact:
          type: string
          maxLength: 256
          description: "An email address, a phone number or a URI. Anteroom does not verify it. An empty string cancels the reminders."
    Deliveries:
      type: object
      required:
        - deliveries
        - reminders
      properties:
        deliveries:
          type: array
          items:
            $ref: "#/components/schemas/Delivery"
        reminders:
          $ref: "#/components/schemas/Count"
          description: Contacts held.
        offSince:
          $ref: "#/components/schemas/Instant"
          description: "Since when the webhook has been switched off by a 410, if it is."
        wakeUps:
          $ref: "#/components/schemas/Count"
        rowsRead:
          $ref: "#/components/schemas/Count"
    Delivery:
      type: object
      required:
        - id
        - type
        - state
        - attempts
        - createdAt
        - nextAttemptAt
        - lastStatus
        - lastError
      properties:
        id:
          type: string
          description: "The `webhook-id` of every attempt."
        type:
          type: string
          examples:
            - visitor.called
        state:
          enum:
            - pending
            - held
            - delivered
            - failed
            - stale
        attempts:
          $ref: "#/components/schemas/Count"
        createdAt:
          $ref: "#/components/schemas/Instant"
        nextAttemptAt:
          type:
            - string
            - "null"
          format: date-time
        lastStatus:
          type:
            - integer
            - "null"
        lastError:
          type:
            - string
            - "null"
    Hold:
      type: object
      required:
        - seconds
      additionalProperties: false
      properties:
        seconds:
          type: integer
          minimum: 1
          maximum: 3600
    Me:
      allOf:
        - $ref: "#/components/schemas/Grant"
        - properties:
            origin:
              type:
                - string
                - "null"
              description: "For an operator or an admin: the variable `ORIGIN`, or null if it is unset."
            version:
              type: string
              description: The release that is deployed.
            jurisdiction:
              type: string
              description: "The variable `JURISDICTION`, if it is set."
            access:
              type: object
              description: Present if staff can sign in through Cloudflare Access.
              properties:
                signedIn:
                  type: boolean
                  description: Whether this request was signed in through Access.
    StaffRole:
      type: object
      description: "A person's role. The fields have the same meaning as for a named token."
      required:
        - role
      properties:
        email:
          type: string
          readOnly: true
        role:
          enum:
            - reader
            - support
            - operator
            - admin
        events:
          type: array
          items:
            $ref: "#/components/schemas/Id"
        routes:
          type: array
          items:
            type: string
        expiresAt:
          $ref: "#/components/schemas/Instant"
    Staff:
      type: object
      required:
        - staff
      properties:
        staff:
          type: array
          items:
            $ref: "#/components/schemas/StaffRole"
    NewToken:
      allOf:
        - $ref: "#/components/schemas/Grant"
        - required:
            - token
          properties:
            token:
              type: string
    Tokens:
      type: object
      required:
        - tokens
      properties:
        tokens:
          type: array
          items:
            $ref: "#/components/schemas/Grant"
    AllStats:
      type: object
      required:
        - stats
      properties:
        stats:
          type: object
          additionalProperties:
            oneOf:
              - $ref: "#/components/schemas/Stats"
              - type: "null"
    Report:
      type: object
      required:
        - joined
        - admitted
        - gaveUp
        - waiting
        - waitMs
        - peaks
        - origin
        - refusals
        - estimates
        - timeline
      properties:
        from:
          $ref: "#/components/schemas/Instant"
        to:
          $ref: "#/components/schemas/Instant"
        joined:
          $ref: "#/components/schemas/Count"
        admitted:
          $ref: "#/components/schemas/Count"
        visits:
          $ref: "#/components/schemas/Count"
        forks:
          $ref: "#/components/schemas/Count"
        gaveUp:
          $ref: "#/components/schemas/Count"
        waiting:
          $ref: "#/components/schemas/Count"
        released:
          $ref: "#/components/schemas/Count"
        waitMs:
          type: object
          required:
            - p50
            - p90
            - p99
            - max
          additionalProperties:
            $ref: "#/components/schemas/Millis"
        peaks:
          type: object
          required:
            - waiting
            - active
            - joinsPerMinute
            - admissionsPerMinute
          additionalProperties:
            type: object
            required:
              - count
              - time
        origin:
          type: object
          required:
            - responses
            - errors
            - meanMs
            - slowedMinutes
            - lowestRatePerMinute
        refusals:
          type: object
          additionalProperties:
            $ref: "#/components/schemas/Count"
        estimates:
          type: array
          items:
            type: string
          description: The fields that are not exact.
        timeline:
          type: array
          items:
            $ref: "#/components/schemas/AuditEntry"
        timelineCut:
          type: boolean
    CodeOrder:
      type: object
      required:
        - count
      properties:
        count:
          type: integer
          minimum: 1
          maximum: 100000
        uses:
          type: integer
          minimum: 1
          maximum: 10000000
          default: 1
    ReadFile:
      type: object
      description: The result of importing a file.
      properties:
        imported:
          $ref: "#/components/schemas/Count"
          description: The rows that were read.
        total:
          $ref: "#/components/schemas/Count"
          description: How many codes or members there are after the import.
        rows:
          type: object
          description: "How many rows were `added`, `changed`, `unchanged`, `revoked`, `restored` or `stillRevoked`."
          additionalProperties:
            $ref: "#/components/schemas/Count"
        headerRow:
          type:
            - integer
            - "null"
        columns:
          type: object
          description: The heading of each column that was read.
          additionalProperties:
            type: string
        ignoredColumns:
          type: array
          items:
            type: string
        sample:
          type: array
          items:
            type: object
          description: "In a dry run, the first rows as they were understood."
    AddedCodes:
      $ref: "#/components/schemas/ReadFile"
      required:
        - total
      properties:
        codes:
          type: array
          items:
            type: string
          description: The codes that were generated.
    NamedCode:
      type: object
      required:
        - code
      properties:
        code:
          type: string
          examples:
            - FANS-2027
    AccessCode:
      type: object
      required:
        - code
        - uses
        - used
        - revoked
        - references
      properties:
        code:
          type: string
        uses:
          $ref: "#/components/schemas/Count"
        used:
          $ref: "#/components/schemas/Count"
        revoked:
          type: boolean
        references:
          type: array
          items:
            type: string
    SweepOrder:
      type: object
      required:
        - network
      properties:
        network:
          type: string
          examples:
            - 203.0.113.0/24
    MoveOrder:
      type: object
      additionalProperties: false
      properties:
        return:
          type: string
          description: Where the other device goes once it is in.
    PassOrder:
      type: object
      additionalProperties: false
      properties:
        reference:
          type: string
          maxLength: 64
          description: The reference of the visitor for whom the pass is meant.
        return:
          type: string
          description: Where its holder goes once they are in.
        ttlSeconds:
          $ref: "#/components/schemas/Seconds"
    Link:
      type: object
      required:
        - url
        - expiresAt
        - qr
      properties:
        url:
          type: string
        expiresAt:
          $ref: "#/components/schemas/Instant"
        qr:
          type:
            - string
            - "null"
          description: "A data: URL of the link's QR code."
    Rank:
      type: integer
      minimum: 1
    BoardPatch:
      type: object
      description: "A JSON merge patch of BoardSettings, in which null restores a default."
      examples:
        - title: Summer league
          top: ~
    Pool:
      $ref: "#/components/schemas/PoolSettings"
      required:
        - id
      properties:
        id:
          $ref: "#/components/schemas/Id"
    Pools:
      type: object
      required:
        - pools
      properties:
        pools:
          type: array
          items:
            $ref: "#/components/schemas/Pool"
    Board:
      $ref: "#/components/schemas/BoardSettings"
      required:
        - id
        - top
        - writesPerMinute
        - expectedViewers
      properties:
        id:
          $ref: "#/components/schemas/Id"
    Boards:
      type: object
      required:
        - boards
      properties:
        boards:
          type: array
          items:
            $ref: "#/components/schemas/Board"
    ScoreWrite:
      type: object
      required:
        - member
      additionalProperties: false
      properties:
        member:
          type: string
          minLength: 1
          description: "Up to 256 bytes with no space at either end. An invite's `sub`."
        name:
          type: string
          maxLength: 100
          description: "The member's public name. Leave it out to keep the stored name, or send an empty string to clear it."
        add:
          $ref: "#/components/schemas/Score"
        set:
          $ref: "#/components/schemas/Score"
      oneOf:
        - required:
            - add
        - required:
            - set
      examples:
        - member: m42
          name: Otters
          add: 25
    Written:
      oneOf:
        - type: object
          description: For one score.
          required:
            - score
            - rank
            - revision
          properties:
            score:
              $ref: "#/components/schemas/Score"
            rank:
              $ref: "#/components/schemas/Rank"
            revision:
              $ref: "#/components/schemas/Count"
        - $ref: "#/components/schemas/ReadFile"
          description: For an import.
          required:
            - imported
            - members
            - revision
          properties:
            members:
              $ref: "#/components/schemas/Count"
            revision:
              $ref: "#/components/schemas/Count"
        - $ref: "#/components/schemas/ReadFile"
          description: For a dry run.
          required:
            - sample
    Members:
      type: object
      required:
        - members
      properties:
        members:
          type: array
          items:
            $ref: "#/components/schemas/Row"
            required:
              - member
            properties:
              member:
                type: string
    Row:
      type: object
      required:
        - rank
        - name
        - score
      properties:
        rank:
          $ref: "#/components/schemas/Rank"
        name:
          type:
            - string
            - "null"
        score:
          $ref: "#/components/schemas/Score"
    BoardView:
      type: object
      required:
        - revision
        - title
        - endsAt
        - ended
        - top
      properties:
        revision:
          $ref: "#/components/schemas/Count"
        title:
          type:
            - string
            - "null"
        endsAt:
          type:
            - string
            - "null"
          format: date-time
        ended:
          type: boolean
        top:
          type: array
          items:
            $ref: "#/components/schemas/Row"
        me:
          description: Only with an invite. Null if the member is not on the board.
          oneOf:
            - $ref: "#/components/schemas/Row"
            - type: "null"
    Audit:
      properties:
        entries:
          description: Newest first.
          items:
            $ref: "#/components/schemas/AuditEntry"
          type: array
        next:
          description: "The `before` of the next page, if there is one."
          type:
            - string
            - "null"
      required:
        - entries
        - next
      type: object
    AuditEntry:
      description: One action that an operator has asked for.
      properties:
        action:
          description: "Such as `patch`, `admit` or `pass`."
          type: string
        actor:
          type: string
        board:
          description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        changes:
          additionalProperties:
            properties:
              after: true
              before: true
            required:
              - before
              - after
            type: object
          description: "The values that changed, keyed by each value's dotted path."
          type: object
        event:
          description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type:
            - string
            - "null"
        id:
          description: Ids sort by time.
          type: string
        pool:
          description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        target:
          description: "The session, member, token or other thing that it is about."
          type: string
        time:
          description: A date and time in RFC 3339 format.
          format: date-time
          type: string
      required:
        - id
        - time
        - actor
        - action
        - event
        - changes
      type: object
    BoardSettings:
      description: "A board's settings. An unknown field is refused."
      properties:
        endsAt:
          description: "When the board stops taking scores and becomes an [archive](boards.md#export-and-archive). By default it never ends."
          format: date-time
          type: string
        expectedViewers:
          default: 10000
          description: "The most viewers that you expect at once. For every 2,500, the board gets one relay, which is a Durable Object that holds viewers' connections."
          maximum: 150000
          minimum: 1
          type: integer
        invites:
          description: "The key with which your shop signs [invites](sales.md#invites). An invite's `aud` must be the board's id, and its `sub` is the member's id."
          properties:
            secret:
              description: "From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        originAccess:
          description: A bearer token with which your server can write scores.
          properties:
            secret:
              description: "From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        title:
          description: "The board's name, as plain text."
          maxLength: 200
          type: string
        top:
          default: 10
          description: How many of the top rows anyone can see.
          maximum: 100
          minimum: 1
          type: integer
        writesPerMinute:
          default: 30000
          description: "How many writes the board accepts each minute. After a time with few writes, it accepts a sixth of this number at once, or 5 writes if that is more."
          maximum: 10000000
          minimum: 1
          type: integer
      type: object
    BoardStats:
      description: "A board's counts. `writes` and the other counts of activity start again from 0 when the board's Durable Object restarts."
      properties:
        boardCalls:
          minimum: 0
          type: integer
        ended:
          type: boolean
        members:
          minimum: 0
          type: integer
        messages:
          minimum: 0
          type: integer
        resyncs:
          minimum: 0
          type: integer
        revision:
          description: "A number that rises with each stored change, and keeps rising after a restart or a reset."
          minimum: 0
          type: integer
        rowsWritten:
          minimum: 0
          type: integer
        snapshots:
          minimum: 0
          type: integer
        viewers:
          minimum: 0
          type: integer
        writes:
          minimum: 0
          type: integer
      required:
        - members
        - revision
        - ended
        - viewers
        - writes
        - messages
        - snapshots
        - resyncs
        - boardCalls
        - rowsWritten
      type: object
    Grant:
      description: "What a token, or a person's sign-in, allows."
      properties:
        events:
          description: "Limits the token to these events. By default, a token covers all events and boards."
          items:
            $ref: "#/components/schemas/Id"
          maxItems: 100
          minItems: 1
          type: array
        expiresAt:
          description: A date and time in RFC 3339 format.
          format: date-time
          type: string
        name:
          description: The name that the audit log shows for this token or person.
          maxLength: 64
          minLength: 1
          type: string
        role:
          description: Each role may do all that the roles before it may.
          enum:
            - reader
            - support
            - operator
            - admin
          type: string
        routes:
          description: "For an operator who is limited to `events`: the routes that they may guard, in addition to the routes that those events were given."
          items:
            examples:
              - /tickets/*
              - shop.example.com/*
            type: string
          maxItems: 20
          type: array
      required:
        - name
        - role
      type: object
    Id:
      description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
      pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
      type: string
    Instant:
      description: A date and time in RFC 3339 format.
      format: date-time
      type: string
    Member:
      description: A member as the admin API shows them. What does not apply is null.
      properties:
        blocked:
          type: boolean
        number:
          description: "A ticket's number: 1 for the first visitor to join, 2 for the second, and so on."
          minimum: 0
          type:
            - integer
            - "null"
        place:
          description: "Where a visitor comes in the order of admission, counting from 1."
          minimum: 0
          type:
            - integer
            - "null"
        position:
          minimum: 0
          type:
            - integer
            - "null"
        rank:
          description: "In a ranked event, after any draw."
          minimum: 0
          type:
            - integer
            - "null"
        reason:
          anyOf:
            - anyOf:
                - description: Why a ticket no longer works.
                  enum:
                    - late
                    - sessionEnded
                    - reset
                    - blocked
                    - moved
                    - forked
                  type: string
                - description: Why the event has stopped admitting visitors.
                  enum:
                    - ended
                    - soldOut
                  type: string
              description: "Why a ticket is `EXPIRED`, or its event is `CLOSED`."
            - type: "null"
        sessions:
          minimum: 0
          type: integer
        sid:
          description: "A session's id, which is the `sid` in its tokens."
          type:
            - string
            - "null"
        status:
          type:
            - string
            - "null"
        sub:
          type: string
      required:
        - sub
        - blocked
        - sessions
        - status
        - rank
        - number
        - place
        - position
        - sid
        - reason
      type: object
    Networks:
      properties:
        networks:
          items:
            properties:
              atMost:
                description: An upper bound on the number of tickets that the network has taken.
                minimum: 0
                type: integer
              joined:
                description: Tickets that were counted.
                minimum: 0
                type: integer
              network:
                type: string
              swept:
                type: boolean
            required:
              - network
              - joined
              - atMost
              - swept
            type: object
          type: array
        sweeps:
          items:
            $ref: "#/components/schemas/Sweep"
          type: array
      required:
        - networks
        - sweeps
      type: object
    PlannedRoutes:
      description: The routes that an event is about to be given.
      properties:
        id:
          description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        pool:
          description: "The id of an event, a pool or a board. It matches `[a-z0-9][a-z0-9-]{0,62}`, so it is safe in a path, a cookie name and a ticket."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        priority:
          default: 0
          type: integer
        routes:
          items:
            examples:
              - /tickets/*
              - shop.example.com/*
            type: string
          type: array
      required:
        - id
        - routes
      type: object
    PoolSettings:
      description: "A pool's settings. An unknown field is refused."
      properties:
        applied:
          description: "The [`anteroom apply`](../guides/settings-in-git.md) command records here what it last sent. Do not change it."
          maxLength: 64000
          type: string
        burst:
          description: "How many visitors may be admitted at once after a time with few arrivals. The default is the number that the rate allows in 3 seconds, and at least 5. With a lower value, fewer visitors may get in than the rate allows."
          maximum: 10000000
          minimum: 1
          type: integer
        maxActive:
          description: "The cap: how many sessions may be live at once, across all of the pool's events. By default the pool has no cap."
          maximum: 10000000
          minimum: 1
          type: integer
        originAccess:
          description: "A bearer token with which your shop can set the pool's stock and read its stats."
          properties:
            secret:
              description: "From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        pacing:
          description: "Lowers the rate automatically while your origin is slow or failing. Set it to `{}` to turn [pacing](sales.md#pacing) on with its defaults."
          properties:
            errorShare:
              default: 0.02
              description: "The share of your origin's responses that may fail before pacing lowers the rate. A value of 0.02 means 2%."
              maximum: 1.0
              minimum: 0.0
              type: number
            minRatePerMinute:
              description: "The lowest rate that pacing may set. The default is a hundredth of `ratePerMinute`. Pacing never sets a rate above `ratePerMinute`."
              maximum: 10000000
              minimum: 1
              type: integer
            slowMs:
              default: 2000
              description: A response counts as slow if its headers take longer than this to arrive.
              maximum: 20000
              minimum: 1
              type: integer
          type: object
        ratePerMinute:
          description: "How many sessions may start each minute, across all of the pool's events. It is required."
          maximum: 10000000
          minimum: 0
          type: integer
        routes:
          default: []
          description: "The URL patterns that the pool's events share, such as the checkout. A session of any of those events can use them."
          items:
            examples:
              - /tickets/*
              - shop.example.com/*
            type: string
          maxItems: 20
          type: array
        state:
          default: open
          description: "With `open`, each event follows its own `state`. Any other value applies to every event in the pool, except that a closed event stays closed while the pool is `paused`."
          enum:
            - open
            - paused
            - closed
            - "off"
          type: string
        stock:
          description: "How many items are left, if the events sell the same items. Each event uses the lower of this number and its own `stock`."
          maximum: 4294967295
          minimum: 0
          type: integer
        title:
          description: "The pool's name, as plain text. It appears on the page where a visitor chooses a queue."
          maxLength: 200
          type: string
      type: object
    PoolStats:
      description: "The totals of a pool's events, and the stats of each."
      properties:
        active:
          minimum: 0
          type: integer
        admitted:
          minimum: 0
          type: integer
        effectiveRatePerMinute:
          description: "`ratePerMinute`, or less while pacing has slowed the pool. It is null if the Pool did not answer."
          minimum: 0
          type:
            - integer
            - "null"
        events:
          additionalProperties:
            properties:
              active:
                minimum: 0
                type: integer
              admitted:
                description: Tickets that have started a session.
                minimum: 0
                type: integer
              atPeak:
                description: "Whether an `atPeak` event has a queue."
                type: boolean
              available:
                description: "Admissions that `admit` requests have allowed, and that are still unused."
                minimum: 0
                type: integer
              browsing:
                description: "How many came into an `atPeak` event without a queue, and are still there."
                minimum: 0
                type: integer
              effectiveRatePerMinute:
                description: "The rate that applies now. It is below `ratePerMinute` while pacing has slowed the event, or if the event's part of its pool is smaller."
                minimum: 0
                type: integer
              forks:
                description: Sessions whose cookies turned up in a second browser.
                minimum: 0
                type: integer
              gaveUp:
                description: Tickets whose holders missed their turn and have not come back.
                minimum: 0
                type: integer
              held:
                description: "Open long polls, event streams and WebSockets."
                minimum: 0
                type: integer
              joined:
                minimum: 0
                type: integer
              missed:
                description: "Missed turns: places that were skipped, and slots that expired without being collected."
                minimum: 0
                type: integer
              offered:
                description: Slots given and not yet collected.
                minimum: 0
                type: integer
              oldWebhookSecretUntil:
                description: The time until which webhooks are signed with the previous secret as well as the new one.
                format: date-time
                type: string
              ranked:
                description: "Members in a ranked event's copy of its board, once it has one."
                minimum: 0
                type: integer
              relayCalls:
                description: "Calls that reached the event's relays since the Room last started. Each relay reports its count with its next call to the Room."
                minimum: 0
                type: integer
              released:
                minimum: 0
                type: integer
              roomCalls:
                minimum: 0
                type: integer
              rowsWritten:
                minimum: 0
                type: integer
              slowedSince:
                description: "Since when pacing has slowed the event, or its pool."
                format: date-time
                type: string
              visits:
                description: "How many have come into an `atPeak` event without a queue, in all."
                minimum: 0
                type: integer
              waiting:
                description: "Tickets that have been neither admitted nor skipped. This includes people who have left, until the queue reaches them."
                minimum: 0
                type: integer
              webhookOffSince:
                description: "Since when the webhook has been switched off, because its receiver answered 410."
                format: date-time
                type: string
            required:
              - joined
              - waiting
              - active
              - admitted
              - missed
              - released
              - gaveUp
              - offered
              - available
              - held
              - forks
              - relayCalls
              - roomCalls
              - rowsWritten
            type:
              - object
              - "null"
          description: "By id. An event whose Room did not answer has null, and is not in the totals."
          type: object
        joined:
          minimum: 0
          type: integer
        slowedSince:
          description: Since when pacing has slowed the pool.
          format: date-time
          type: string
        waiting:
          minimum: 0
          type: integer
      required:
        - joined
        - waiting
        - active
        - admitted
        - effectiveRatePerMinute
        - events
      type: object
    Readiness:
      properties:
        findings:
          description: "Things that are allowed, but are probably mistakes."
          items:
            properties:
              code:
                description: "Programs match on these names, so they never change."
                enum:
                  - no_routes
                  - outranked
                  - no_codes
                  - codes_not_required
                  - test_keys
                  - stale_ranks
                  - empty_draw
                  - opens_without_rate
                  - guarded_logo
                  - webhook_off
                type: string
              message:
                description: "What is wrong and what follows from it, in whole sentences. Times are in UTC."
                type: string
              setting:
                description: The setting to look at.
                type: string
            required:
              - code
              - setting
              - message
            type: object
          type: array
        flow:
          properties:
            code:
              description: "Programs match on these names, so they never change."
              enum:
                - not_guarding
                - closed
                - sold_out
                - paused
                - not_open_yet
                - no_codes
                - full
                - no_rate
                - nobody_waiting
                - slowed
                - moving
              type: string
            message:
              description: One sentence. Times are in UTC.
              type: string
          required:
            - code
            - message
          type: object
      required:
        - flow
        - findings
      type: object
    Score:
      description: "A score. It is a whole number, so that sums and ties are exact."
      maximum: 9007199254740991
      minimum: -9007199254740991
      type: integer
    Settings:
      description: "An event's settings. [Settings](settings.md) says which of them can be combined."
      properties:
        addScript:
          default: false
          description: "Adds the [`shop.js`](gate.md#shopjs) script to the HTML of guarded pages, unless the event is `off`."
          type: boolean
        allowedOrigins:
          default: []
          description: "Other sites whose pages may call the visitor API, and to which the [`wait` endpoint](gate.md#the-wait-endpoint) may send visitors back. Examples are `https://shop.example.com`, `https://*.example.com`, and a [native app's](../guides/native-apps.md) scheme such as `myapp://`."
          items:
            description: "A scheme, a host and an optional port, as a browser writes them. The host may start with `*.`. A native app's scheme needs no host."
            type: string
          maxItems: 100
          type: array
        applied:
          description: "The [`anteroom apply`](../guides/settings-in-git.md) command records here what it last sent. The Worker ignores this field. Do not change it."
          maxLength: 64000
          type: string
        board:
          description: The id of the board whose ranks decide the order of a ranked event. The board must already have at least one member.
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        burst:
          description: "How many visitors may be admitted at once after a time with few arrivals. The default is the number that the rate allows in 3 seconds, and at least 5. With a lower value, fewer visitors may get in than the rate allows."
          maximum: 10000000
          minimum: 1
          type: integer
        bypass:
          properties:
            cidrs:
              default: []
              description: IP addresses or CIDR ranges whose requests skip the queue.
              items:
                type: string
              maxItems: 500
              type: array
            extensions:
              default: []
              description: "File extensions whose `GET` and `HEAD` requests skip the queue, such as `[\"css\", \"png\"]`. Three kinds of request still queue: a browser opening the URL as a page, a framework fetching a page's data, and a path that continues after a script's name, such as `/buy.php/a.css`."
              items:
                type: string
              maxItems: 100
              type: array
            header:
              properties:
                name:
                  description: "The name of a header, such as `X-Monitor-Key`. A request skips the queue if this header's value is exactly the secret. You cannot use a header that sites need, such as `Authorization`."
                  type: string
                secret:
                  description: "The value that the bypass header must have. The gate removes the header, so your origin never sees it. From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
                  type: string
                  writeOnly: true
              type: object
            routes:
              default: []
              description: "Patterns within the event's `routes` that skip the queue, such as a folder of images."
              items:
                examples:
                  - /tickets/*
                  - shop.example.com/*
                type: string
              maxItems: 200
              type: array
            verifiedBots:
              default: false
              description: "Lets `GET` and `HEAD` requests skip the queue if they come from a crawler that Cloudflare has verified. This covers Cloudflare's categories Search Engine Crawler, AI Crawler, AI Search, Archiver and Page Preview. Agents that act for a person still queue."
              type: boolean
          type: object
        closesAt:
          description: When joins and admissions stop. The event goes on guarding its routes. By default it never closes.
          format: date-time
          type: string
        codes:
          properties:
            required:
              default: false
              description: "Whether a visitor needs an [access code](defences.md#access-codes) to join. It cannot be combined with `atPeak`."
              type: boolean
          type: object
        cookie:
          properties:
            domain:
              description: "Shares Anteroom's cookies with this domain's subdomains. It is ignored for requests to a host outside the domain."
              type: string
            sameSite:
              default: lax
              description: "The `SameSite` attribute of Anteroom's cookies. `none` also adds `Secure` and `Partitioned`."
              enum:
                - lax
                - strict
                - none
              type: string
          type: object
        drawAt:
          description: "When the places of those who joined early are fixed. The default is `opensAt`. Once places have been drawn for anyone, you cannot move this time into the future."
          format: date-time
          type: string
        expectedCrowd:
          default: 100000
          description: "The most visitors that you expect to arrive within one minute. Anteroom uses it to choose [how many relays](transports.md#bounds) share the load. It is not a limit on joins."
          maximum: 10000000
          minimum: 1
          type: integer
        guardFrom:
          description: "When the event starts guarding its routes. By default it starts immediately. Nobody can join before this time, unless `preQueueAt` is earlier."
          format: date-time
          type: string
        guardUntil:
          description: "When the event stops guarding its routes and [stops admitting visitors](sales.md#handover). It must be later than `guardFrom` and `opensAt`. By default the event never stops."
          format: date-time
          type: string
        invites:
          properties:
            loginUrl:
              description: "Your login page. A visitor is sent there if they open a page without a required invite, or with an expired invite. It is a path or an http(s) URL, and must not itself be guarded. Anteroom replaces `{return}` in it with the URL that the visitor asked for, URL-encoded. Up to 2,000 bytes."
              type: string
            maxSessions:
              description: "How many sessions one member may have in total, one after another."
              maximum: 10000000
              minimum: 1
              type: integer
            required:
              default: false
              description: Whether a visitor needs an invite to join.
              type: boolean
            secret:
              description: "The key with which your shop signs [invites](sales.md#invites). An invite is a JWT that identifies a member. From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        joinsPerMinutePerIp:
          description: "The most new places that one IP address, or one IPv6 /64, can take each minute. The count is approximate. The address comes from `CF-Connecting-IP` (`CF-Connecting-IPv6` under Pseudo IPv4), or from `trustedProxy`. Visitors whose address is unknown are not limited."
          maximum: 10000000
          minimum: 1
          type: integer
        lateSeconds:
          default: 600
          description: How long a visitor who missed their turn has to come back and still go first.
          maximum: 604800
          minimum: 2
          type: integer
        maxActive:
          description: "The cap: how many sessions may be live at once. By default, only Anteroom's [own limit](guarantees.md#sizes) applies. Lowering the cap does not end any session."
          maximum: 10000000
          minimum: 1
          type: integer
        maxSessionSeconds:
          default: 3600
          description: "The longest that a session can last, however often it is renewed. Only a [hold](sales.md#holds) can extend a session beyond this."
          maximum: 604800
          minimum: 2
          type: integer
        message:
          description: "A message for waiting visitors, as plain text. It appears on the waiting page, and in the response to every poll."
          maxLength: 2000
          type: string
        onSoldOut:
          default: close
          description: "What happens when `stock` reaches 0. `close` tells waiting visitors that the event is sold out. `pause` tells them to wait for a restock."
          enum:
            - close
            - pause
          type: string
        oneBrowser:
          default: false
          description: "Makes each session work [in only one browser](defences.md#one-browser), even if its cookies are copied within one network."
          type: boolean
        opensAt:
          description: "When Anteroom starts to admit visitors. By default, that is as soon as they can join."
          format: date-time
          type: string
        order:
          default: fifo
          description: "How places are decided. `fifo` is first come, first served. `draw` shuffles everyone who joined before `drawAt`. `ranked` follows a [leaderboard](boards.md#ranked-events), and needs `board` and `invites`. You cannot change `order`, `board` or `ties` once anyone has joined."
          enum:
            - fifo
            - draw
            - ranked
          type: string
        originAccess:
          description: "A bearer token with which your origin can [call Anteroom](tokens.md#call-anteroom) for this event, to admit visitors, release or hold sessions, and set the stock."
          properties:
            secret:
              description: "From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        pacing:
          description: "Lowers the rate automatically while your origin is slow or failing. Set it to `{}` to turn [pacing](sales.md#pacing) on with its defaults."
          properties:
            errorShare:
              default: 0.02
              description: "The share of your origin's responses that may fail before pacing lowers the rate. A value of 0.02 means 2%."
              maximum: 1.0
              minimum: 0.0
              type: number
            minRatePerMinute:
              description: "The lowest rate that pacing may set. The default is a hundredth of `ratePerMinute`. Pacing never sets a rate above `ratePerMinute`."
              maximum: 10000000
              minimum: 1
              type: integer
            slowMs:
              default: 2000
              description: A response counts as slow if its headers take longer than this to arrive.
              maximum: 20000
              minimum: 1
              type: integer
          type: object
        page:
          properties:
            color:
              description: "Your colour, as `#rgb` or `#rrggbb`."
              pattern: "^#([0-9a-fA-F]{3}){1,2}$"
              type: string
            lang:
              description: "One [language](page.md#languages) for every visitor, as a BCP 47 tag such as `de` or `pt-BR`. By default each visitor gets the language that their browser asks for."
              type: string
            logoUrl:
              description: "Your logo, as a path or an `https:` URL. Up to 2,000 bytes."
              type: string
            strings:
              additionalProperties:
                anyOf:
                  - type: string
                  - additionalProperties:
                      type: string
                    type: object
              description: "Your own wording for the [text on the waiting page](page.md#lines). Each key names one piece of text. Its value is a string, or an object with a string for each language tag."
              type: object
            template:
              description: "A whole page as a MiniJinja [template](page.md#templates), in place of the built-in one. Up to 65,536 bytes."
              type: string
          type: object
        poll:
          description: "Limits on the time between a waiting visitor's polls, which each response gives as `nextPollMs`."
          properties:
            maxMs:
              default: 60000
              description: "The longest time that a waiting visitor is told to leave between polls. A lower value causes more polls, but lets the queue skip absent visitors sooner."
              maximum: 600000
              minimum: 200
              type: integer
            minMs:
              default: 1000
              description: The shortest time that a waiting visitor is told to leave between polls.
              maximum: 600000
              minimum: 200
              type: integer
          type: object
        pool:
          description: "The id of a [pool](pools.md) whose rate and cap this event shares with other events. The event's own limits still apply. An event in a pool cannot have `pacing` or `atPeak`."
          pattern: "^[a-z0-9][a-z0-9-]{0,62}$"
          type: string
        preQueueAt:
          description: "When visitors can start to join. The default is `guardFrom` if that is set, and otherwise immediately."
          format: date-time
          type: string
        priority:
          default: 0
          description: "When several events' routes match a request, the event with the highest priority [guards the request](sales.md#which-event-guards-a-request)."
          maximum: 1000000
          minimum: -1000000
          type: integer
        queueing:
          default: always
          description: "With `always`, every visitor goes through the queue. With `atPeak`, the gate [forwards everyone while traffic is under the limits](sales.md#queueing-only-at-a-peak). `atPeak` works only if `order` is `fifo`, and cannot be combined with `invites.required`, `codes.required` or `pool`."
          enum:
            - always
            - atPeak
          type: string
        ratePerMinute:
          description: "How many sessions may start each minute. It is required, unless the event is in a pool. At 0, visitors get in only when you call [`admit`](api.md#admit)."
          maximum: 10000000
          minimum: 0
          type: integer
        routes:
          default: []
          description: "The [URL patterns](settings.md#route-patterns) that this event guards. Two events' routes may overlap only if the events have different priorities, or are in the same pool."
          items:
            examples:
              - /tickets/*
              - shop.example.com/*
            type: string
          maxItems: 200
          type: array
        sessionSeconds:
          default: 300
          description: "A session ends if it is not renewed for this long. The gate renews it when the visitor requests a guarded page, but only once a quarter of the token's lifetime has passed. With the defaults, an idle visitor therefore keeps their session for 225 to 300 seconds."
          maximum: 604800
          minimum: 2
          type: integer
        share:
          default: 1
          description: "This event's weight when the pool divides its capacity among events that have people waiting. An event with a share of 2 gets twice as much as an event with a share of 1."
          maximum: 10000
          minimum: 1
          type: integer
        state:
          default: open
          description: "`open` admits visitors. `paused` lets visitors join, but admits nobody. `closed` stops joins and admissions, while live sessions continue. `off` turns the queue off: the gate forwards everyone, with a token whose `via` is `off`."
          enum:
            - open
            - paused
            - closed
            - "off"
          type: string
        stock:
          description: "How many items are left. Your shop sets this number, and waiting visitors see it."
          maximum: 4294967295
          minimum: 0
          type: integer
        ties:
          default: board
          description: "How a ranked event orders members with equal scores. `board` keeps the board's order, and `draw` shuffles them."
          enum:
            - board
            - draw
          type: string
        title:
          description: "The event's name on the waiting page, as plain text."
          maxLength: 200
          type: string
        tokenSeconds:
          description: "How long each token is valid. The default is `sessionSeconds`, and a token never outlasts its session. With a shorter time, an origin that verifies tokens itself notices sooner that a session has ended."
          maximum: 604800
          minimum: 2
          type: integer
        trustedProxy:
          properties:
            hostHeader:
              description: The header in which that CDN sends the host that the visitor asked for.
              type: string
            ipHeader:
              description: "The header in which that CDN sends the visitor's IP address."
              type: string
            secret:
              description: "Set this if another CDN is in front of Anteroom. The CDN must send this secret in the `Anteroom-Proxy-Secret` header, so that Anteroom can trust the headers that it adds. From 32 to 1,024 bytes. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
          type: object
        turnSeconds:
          default: 90
          description: "How long the queue waits for a visitor whose turn has come, counted from that visitor's last request. After this time, the next visitor goes in instead. Keep it above 60, because a hidden tab may poll only once a minute."
          maximum: 604800
          minimum: 2
          type: integer
        turnstile:
          properties:
            hostnames:
              default: []
              description: Other hostnames on which visitors may solve the widget. The host that receives the join is always allowed.
              items:
                type: string
              maxItems: 200
              type: array
            secret:
              description: The secret key of your Turnstile widget. Up to 256 bytes. The API never returns this secret. A change that leaves it out keeps it.
              type: string
              writeOnly: true
            siteKey:
              description: "The site key of your [Turnstile](defences.md#turnstile) widget. If this and the secret are set, a visitor must pass Cloudflare's bot check to join. Up to 256 bytes."
              type: string
          type: object
        webhook:
          description: "Sends reminders for visitors, and notices about the event, to your server as [webhooks](webhooks.md)."
          properties:
            missedSeconds:
              default: 300
              description: "How long after a visitor's turn came to send `visitor.missed`. Keep it below `lateSeconds`, so that the visitor still has time to come back."
              maximum: 604800
              minimum: 1
              type: integer
            openingSoonSeconds:
              default: 600
              description: "How long before `opensAt` to send `event.opening_soon`."
              maximum: 604800
              minimum: 1
              type: integer
            secret:
              description: "The key that signs webhooks: `whsec_` followed by 24 to 64 random bytes in base64. After you change it, webhooks are [also signed with the old key](webhooks.md#change-the-secret) for 24 hours. The API never returns this secret. A change that leaves it out keeps it."
              type: string
              writeOnly: true
            stalledSeconds:
              default: 300
              description: "How long the queue may go without admitting anyone before `event.stalled` is sent."
              maximum: 604800
              minimum: 1
              type: integer
            summaryTime:
              default: "00:00:00"
              description: "The time of day at which to send `event.daily_summary`, as `HH:MM` or `HH:MM:SS` in UTC."
              type: string
            turnSoonSeconds:
              default: 600
              description: "A `visitor.turn_soon` webhook is sent when a visitor's estimated wait falls to this time."
              maximum: 604800
              minimum: 1
              type: integer
            url:
              description: "The URL that receives the webhooks. It must use https, or http on a loopback address. Up to 2,000 bytes."
              type: string
          type: object
      type: object
    Standing:
      description: "Where a visitor stands, and when to ask again."
      oneOf:
        - properties:
            nextPollMs:
              minimum: 0
              type: integer
            status:
              const: SCHEDULED
              type: string
          required:
            - status
            - nextPollMs
            - preQueueAt
          type: object
        - properties:
            nextPollMs:
              minimum: 0
              type: integer
            status:
              const: PREQUEUE
              type: string
          required:
            - status
            - nextPollMs
          type: object
        - properties:
            etaMs:
              description: Null when unknown.
              minimum: 0
              type:
                - integer
                - "null"
            nextPollMs:
              minimum: 0
              type: integer
            position:
              minimum: 1
              type: integer
            status:
              const: QUEUED
              type: string
          required:
            - status
            - position
            - etaMs
            - nextPollMs
          type: object
        - properties:
            expiresAt:
              description: When the token expires.
              format: date-time
              type: string
            status:
              const: ADMITTED
              type: string
            token:
              description: An ES256 JWT.
              type: string
          required:
            - status
            - token
            - expiresAt
          type: object
        - properties:
            checkAgainMs:
              description: Only a swept ticket has this. It says when to ask whether the sweep has been lifted.
              minimum: 0
              type: integer
            reason:
              description: Why a ticket no longer works.
              enum:
                - late
                - sessionEnded
                - reset
                - blocked
                - moved
                - forked
              type: string
            status:
              const: EXPIRED
              type: string
          required:
            - status
            - reason
          type: object
        - properties:
            checkAgainMs:
              description: When to ask whether the event has reopened.
              minimum: 0
              type: integer
            reason:
              description: Why the event has stopped admitting visitors.
              enum:
                - ended
                - soldOut
              type: string
            status:
              const: CLOSED
              type: string
          required:
            - status
            - reason
            - checkAgainMs
          type: object
      properties:
        afterDraw:
          description: The visitor joined after the draw.
          type: boolean
        codeRequired:
          description: "It is too early to join, and a join will need an access code."
          type: boolean
        drawAt:
          description: "When the draw is made, until it has been."
          format: date-time
          type: string
        finished:
          description: "The event is past its `guardUntil`, so a waiting page can reload and meet whatever guards it now."
          type: boolean
        guest:
          description: "In a ranked event, the visitor has not signed in."
          type: boolean
        held:
          description: "False if a long poll could not be held, and the client should poll for a while."
          type: boolean
        lostRank:
          description: "In a ranked event, why a member who is on the board queues without their rank."
          enum:
            - late
            - used
          type: string
        message:
          type: string
        notify:
          description: "The event has a webhook that is switched on, so the visitor can ask for reminders."
          type: boolean
        number:
          description: "The ticket's entry in a draw."
          minimum: 0
          type: integer
        "off":
          description: "The gate is letting everyone through, so a waiting page can reload."
          type: boolean
        opensAt:
          description: "When admissions start, until they have."
          format: date-time
          type: string
        paused:
          type: boolean
        place:
          description: "Where that entry came out, once the draw is made."
          minimum: 0
          type: integer
        preQueueAt:
          description: "When joins start, until they have."
          format: date-time
          type: string
        rank:
          description: "In a ranked event, the rank with which a member queues."
          minimum: 0
          type: integer
        ranked:
          description: "Places follow members' ranks."
          type: boolean
        reference:
          description: The reference that the visitor reads out to support. It is not a credential.
          type: string
        revision:
          description: Ignore a response whose revision is lower than one that you have already seen.
          minimum: 0
          type: integer
        serverTime:
          description: A date and time in RFC 3339 format.
          format: date-time
          type: string
        stock:
          minimum: 0
          type: integer
        ticket:
          description: "The visitor's queue ticket. Store it in place of any earlier ticket."
          type: string
      required:
        - revision
        - serverTime
        - paused
      type: object
    Stats:
      properties:
        active:
          minimum: 0
          type: integer
        admitted:
          description: Tickets that have started a session.
          minimum: 0
          type: integer
        atPeak:
          description: "Whether an `atPeak` event has a queue."
          type: boolean
        available:
          description: "Admissions that `admit` requests have allowed, and that are still unused."
          minimum: 0
          type: integer
        browsing:
          description: "How many came into an `atPeak` event without a queue, and are still there."
          minimum: 0
          type: integer
        effectiveRatePerMinute:
          description: "The rate that applies now. It is below `ratePerMinute` while pacing has slowed the event, or if the event's part of its pool is smaller."
          minimum: 0
          type: integer
        forks:
          description: Sessions whose cookies turned up in a second browser.
          minimum: 0
          type: integer
        gaveUp:
          description: Tickets whose holders missed their turn and have not come back.
          minimum: 0
          type: integer
        held:
          description: "Open long polls, event streams and WebSockets."
          minimum: 0
          type: integer
        joined:
          minimum: 0
          type: integer
        missed:
          description: "Missed turns: places that were skipped, and slots that expired without being collected."
          minimum: 0
          type: integer
        offered:
          description: Slots given and not yet collected.
          minimum: 0
          type: integer
        oldWebhookSecretUntil:
          description: The time until which webhooks are signed with the previous secret as well as the new one.
          format: date-time
          type: string
        ranked:
          description: "Members in a ranked event's copy of its board, once it has one."
          minimum: 0
          type: integer
        relayCalls:
          description: "Calls that reached the event's relays since the Room last started. Each relay reports its count with its next call to the Room."
          minimum: 0
          type: integer
        released:
          minimum: 0
          type: integer
        roomCalls:
          minimum: 0
          type: integer
        rowsWritten:
          minimum: 0
          type: integer
        slowedSince:
          description: "Since when pacing has slowed the event, or its pool."
          format: date-time
          type: string
        visits:
          description: "How many have come into an `atPeak` event without a queue, in all."
          minimum: 0
          type: integer
        waiting:
          description: "Tickets that have been neither admitted nor skipped. This includes people who have left, until the queue reaches them."
          minimum: 0
          type: integer
        webhookOffSince:
          description: "Since when the webhook has been switched off, because its receiver answered 410."
          format: date-time
          type: string
      required:
        - joined
        - waiting
        - active
        - admitted
        - missed
        - released
        - gaveUp
        - offered
        - available
        - held
        - forks
        - relayCalls
        - roomCalls
        - rowsWritten
      type: object
    Sweep:
      properties:
        id:
          description: "Null in a dry run, as `time` is."
          minimum: 0
          type:
            - integer
            - "null"
        network:
          type: string
        tickets:
          description: An upper bound on the number of waiting tickets that the sweep ends.
          minimum: 0
          type: integer
        time:
          description: A date and time in RFC 3339 format.
          format: date-time
          type:
            - string
            - "null"
      required:
        - id
        - time
        - network
        - tickets
      type: object
    Visitor:
      description: "A ticket's status and history. Fields that do not apply are null."
      properties:
        endsAt:
          description: "When the session runs out, if it is left idle."
          format: date-time
          type:
            - string
            - "null"
        etaMs:
          minimum: 0
          type:
            - integer
            - "null"
        finished:
          type: boolean
        number:
          description: "A ticket's number: 1 for the first visitor to join, 2 for the second, and so on."
          minimum: 0
          type: integer
        "off":
          type: boolean
        passHolder:
          description: "The other ticket, if the pass that was meant for this one was used with another, as on a second device."
          properties:
            endsAt:
              description: "When the session runs out, if it is left idle."
              format: date-time
              type:
                - string
                - "null"
            etaMs:
              minimum: 0
              type:
                - integer
                - "null"
            number:
              description: "A ticket's number: 1 for the first visitor to join, 2 for the second, and so on."
              minimum: 0
              type: integer
            place:
              description: "Where a visitor comes in the order of admission, counting from 1."
              minimum: 0
              type:
                - integer
                - "null"
            position:
              minimum: 0
              type:
                - integer
                - "null"
            reason:
              anyOf:
                - anyOf:
                    - description: Why a ticket no longer works.
                      enum:
                        - late
                        - sessionEnded
                        - reset
                        - blocked
                        - moved
                        - forked
                      type: string
                    - description: Why the event has stopped admitting visitors.
                      enum:
                        - ended
                        - soldOut
                      type: string
                  description: "Why a ticket is `EXPIRED`, or its event is `CLOSED`."
                - type: "null"
            reference:
              type: string
            sid:
              description: "A session's id, which is the `sid` in its tokens."
              type:
                - string
                - "null"
            status:
              enum:
                - PREQUEUE
                - QUEUED
                - ADMITTED
                - EXPIRED
                - CLOSED
              type: string
            swept:
              description: "The ticket is `blocked` by a sweep of its network. A pass overrides the sweep, and an operator can lift it."
              type: boolean
          required:
            - reference
            - status
            - reason
            - swept
            - number
            - place
            - position
            - etaMs
            - sid
            - endsAt
          type:
            - object
            - "null"
        passWouldHelp:
          description: "Whether a pass would work now, and would get them in sooner."
          type: boolean
        paused:
          description: "As in the visitor's standing. So are `off` and `finished`."
          type: boolean
        place:
          description: "Where a visitor comes in the order of admission, counting from 1."
          minimum: 0
          type:
            - integer
            - "null"
        position:
          minimum: 0
          type:
            - integer
            - "null"
        reason:
          anyOf:
            - anyOf:
                - description: Why a ticket no longer works.
                  enum:
                    - late
                    - sessionEnded
                    - reset
                    - blocked
                    - moved
                    - forked
                  type: string
                - description: Why the event has stopped admitting visitors.
                  enum:
                    - ended
                    - soldOut
                  type: string
              description: "Why a ticket is `EXPIRED`, or its event is `CLOSED`."
            - type: "null"
        reference:
          type: string
        sid:
          description: "A session's id, which is the `sid` in its tokens."
          type:
            - string
            - "null"
        status:
          enum:
            - PREQUEUE
            - QUEUED
            - ADMITTED
            - EXPIRED
            - CLOSED
          type: string
        story:
          items:
            description: Something that has happened to the visitor. Only some of these have a time.
            properties:
              time:
                description: A date and time in RFC 3339 format.
                format: date-time
                type:
                  - string
                  - "null"
              what:
                enum:
                  - joined
                  - moved
                  - passIssued
                  - passUsed
                  - slotOffered
                  - stayedAway
                  - admitted
                  - sessionEnded
                  - blocked
                  - checkedIn
                  - missedTurn
                  - forked
                  - swept
                type: string
            required:
              - what
              - time
            type: object
          type: array
        swept:
          description: "The ticket is `blocked` by a sweep of its network. A pass overrides the sweep, and an operator can lift it."
          type: boolean
      required:
        - reference
        - status
        - reason
        - swept
        - number
        - place
        - position
        - etaMs
        - sid
        - endsAt
        - paused
        - "off"
        - finished
        - passWouldHelp
        - passHolder
        - story
      type: object
