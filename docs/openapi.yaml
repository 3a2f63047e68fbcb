openapi: 3.0.3
info:
  title: Athena
  version: '1'
  description: Personas who live in group chats and private chats. Make a token with
    `athena token NAME`.
paths:
  /api/v1/accounts/:
    get:
      operationId: accounts_list
      description: Accounts that are hers, and that she cannot use.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - accounts
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAccountList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: accounts_create
      description: Accounts that are hers, and that she cannot use.
      tags:
      - accounts
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AccountRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Account'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/accounts/{id}/:
    get:
      operationId: accounts_retrieve
      description: Accounts that are hers, and that she cannot use.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this account.
        required: true
      tags:
      - accounts
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Account'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: accounts_destroy
      description: Accounts that are hers, and that she cannot use.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this account.
        required: true
      tags:
      - accounts
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/appearances/:
    get:
      operationId: appearances_list
      description: Its versions. The latest holds, and the option `appearance_is_locked`
        is its lock.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - appearances
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAppearanceList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: appearances_create
      description: What is not given stays.
      tags:
      - appearances
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewAppearanceRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Appearance'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/appearances/{id}/:
    get:
      operationId: appearances_retrieve
      description: Its versions. The latest holds, and the option `appearance_is_locked`
        is its lock.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this appearance.
        required: true
      tags:
      - appearances
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Appearance'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/appearances/{id}/reference/:
    get:
      operationId: appearances_reference_retrieve
      description: Its versions. The latest holds, and the option `appearance_is_locked`
        is its lock.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this appearance.
        required: true
      tags:
      - appearances
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/appearances/{id}/restore/:
    post:
      operationId: appearances_restore_create
      description: Its versions. The latest holds, and the option `appearance_is_locked`
        is its lock.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this appearance.
        required: true
      tags:
      - appearances
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Appearance'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/attachments/{id}/:
    get:
      operationId: attachments_retrieve
      description: A picture, voice message or video of a chat that the token reaches.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        required: true
      tags:
      - attachments
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/attention/fits/:
    get:
      operationId: attention_fits_list
      description: For each group, the latest attempt to fit attention to it.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - attention
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAttentionFitList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/attention/marks/:
    post:
      operationId: attention_marks_create
      description: Say whether a group message was for her. The group's next fit learns
        from it.
      tags:
      - attention
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MarkRequest'
        required: true
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/attention/replay/:
    post:
      operationId: attention_replay_create
      description: A dry run of attention on a log. `score` is the chance that a message
        is for her, from the past alone.
      tags:
      - attention
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReplayRequestRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReplayResults'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/channels/:
    get:
      operationId: channels_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - channels
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedChannelList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/channels/{id}/:
    get:
      operationId: channels_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this channel.
        required: true
      tags:
      - channels
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: channels_partial_update
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this channel.
        required: true
      tags:
      - channels
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedChannelRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/config/:
    get:
      operationId: config_retrieve
      description: The options in force for a persona or, with none, for the installation.
      parameters:
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - config
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: config_partial_update
      description: Change options. A value of null resets one.
      parameters:
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - config
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: {}
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/confirmations/:
    get:
      operationId: confirmations_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - confirmations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedConfirmationList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/confirmations/{id}/:
    get:
      operationId: confirmations_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this confirmation.
        required: true
      tags:
      - confirmations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Confirmation'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/confirmations/{id}/approve/:
    post:
      operationId: confirmations_approve_create
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this confirmation.
        required: true
      tags:
      - confirmations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Confirmation'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/confirmations/{id}/decline/:
    post:
      operationId: confirmations_decline_create
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this confirmation.
        required: true
      tags:
      - confirmations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Confirmation'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/:
    get:
      operationId: connections_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - connections
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedConnectionList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: connections_create
      description: The answer also holds, this once, the path and the token or secret
        that the other end needs.
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewConnectionRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/{id}/:
    get:
      operationId: connections_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Connection'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: connections_partial_update
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedConnectionChangeRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: connections_destroy
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/{id}/admissions/:
    get:
      operationId: connections_admissions_list
      description: The groups and people that she hears, that are blocked, or that
        wait.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - connections
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedAdmissionList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: connections_admissions_create
      description: An id that fits no group or person of the platform is refused.
        The answer has it as she will match it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdmissionRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Admission'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/{id}/admissions/remove/:
    post:
      operationId: connections_admissions_remove_create
      description: They are then as new to her.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AdmissionRowRequest'
        required: true
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/connections/{id}/answer/:
    post:
      operationId: connections_answer_create
      description: Give the number that a sign-in asks for.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this connection.
        required: true
      tags:
      - connections
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SignInAnswerRequest'
        required: true
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/consolidate/:
    post:
      operationId: consolidate_create
      description: Have her think back over a channel now. With nothing new, no model
        is called.
      tags:
      - consolidate
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConsolidateRequestRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OperationReceipt'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/endpoints/:
    get:
      operationId: endpoints_list
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - endpoints
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedEndpointList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: endpoints_create
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      tags:
      - endpoints
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EndpointRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Endpoint'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/endpoints/{name}/:
    get:
      operationId: endpoints_retrieve
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          description: Your own short name for it.
        required: true
      tags:
      - endpoints
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Endpoint'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    put:
      operationId: endpoints_update
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          description: Your own short name for it.
        required: true
      tags:
      - endpoints
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EndpointRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Endpoint'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: endpoints_partial_update
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          description: Your own short name for it.
        required: true
      tags:
      - endpoints
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedEndpointRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Endpoint'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: endpoints_destroy
      description: The first endpoint becomes the default. Keys can be written and
        never read.
      parameters:
      - in: path
        name: name
        schema:
          type: string
          description: Your own short name for it.
        required: true
      tags:
      - endpoints
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/forget/:
    post:
      operationId: forget_create
      description: Forget some messages, a whole channel, a person or some memories,
        and all that was made from them.
      tags:
      - forget
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForgetRequestRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OperationReceipt'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/forget/preview/:
    post:
      operationId: forget_preview_create
      description: What the same request to `forget/` would erase. Nothing changes.
      tags:
      - forget
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForgetRequestRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/history/:
    post:
      operationId: history_create
      description: Import past messages. They cause no reply and no model call; ids
        that she knows or forgot are skipped.
      tags:
      - history
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedHistoryRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OperationReceipt'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/history/estimate/:
    get:
      operationId: history_estimate_retrieve
      description: What `consolidate/` with `history` would cost.
      parameters:
      - in: query
        name: channel
        schema:
          type: string
          minLength: 1
        description: platform:id
        required: true
      - in: query
        name: persona
        schema:
          type: string
          minLength: 1
        description: Her slug.
        required: true
      tags:
      - history
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/history/file/:
    post:
      operationId: history_file_create
      description: Import a history from SillyTavern, Telegram, WhatsApp, Discord,
        QQ or WeChat, or a CSV or our own JSONL.
      tags:
      - history
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedLogRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '202':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/history/imports/:
    get:
      operationId: history_imports_retrieve
      description: Her imports of history, newest first.
      parameters:
      - in: query
        name: persona
        schema:
          type: string
          minLength: 1
        description: Her slug.
        required: true
      tags:
      - history
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/history/undo/:
    post:
      operationId: history_undo_create
      description: Erase what an import added, and all that was made from it. The
        file can be imported again.
      tags:
      - history
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UndoWishRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '202':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/imports/:
    post:
      operationId: imports_create
      description: A persona or a lorebook, in any format. The answer says what went
        where, and what is not used.
      tags:
      - imports
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedImportRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        '201':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/knowledge/:
    get:
      operationId: knowledge_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - knowledge
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedDocumentList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: knowledge_create
      description: Give her a document. The same name replaces it.
      tags:
      - knowledge
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedDocumentRequest'
          multipart/form-data:
            schema:
              $ref: '#/components/schemas/PostedDocumentRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OperationReceipt'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/knowledge/{id}/:
    get:
      operationId: knowledge_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this document.
        required: true
      tags:
      - knowledge
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Document'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: knowledge_destroy
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this document.
        required: true
      tags:
      - knowledge
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/mcp-servers/:
    get:
      operationId: mcp_servers_retrieve
      description: Those of mcp.json, with the names that their tools have for her
        and in safety.yaml.
      tags:
      - mcp-servers
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/mcp-servers/{name}/check/:
    post:
      operationId: mcp_servers_check_create
      description: Have a worker ask it for its tools again.
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      tags:
      - mcp-servers
      security:
      - token: []
      responses:
        '202':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/members/:
    post:
      operationId: members_create
      description: Say who joined or left a group. Membership decides where she may
        repeat what was said in it.
      tags:
      - members
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemberChangeRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MemberCount'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/memories/:
    get:
      operationId: memories_list
      parameters:
      - in: query
        name: channel
        schema:
          type: string
        description: 'With `persona`: only what may be shown in this channel.'
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: query
        name: kind
        schema:
          enum:
          - summary
          - episode
          - fact
          - relationship
          - tie
          - deep
          - habit
          - file
          - timer
          - goal
          - diary
          - interest
          - proposal
          - task
          - work
          - doing
          - note
          - nickname
          - slang
          - style
          - passage
          - sticker
          type: string
          x-spec-enum-id: e46edb052da3ed15
          minLength: 1
        description: |-
          * `summary` - summary
          * `episode` - episode
          * `fact` - fact
          * `relationship` - relationship
          * `tie` - tie
          * `deep` - deep
          * `habit` - habit
          * `file` - file
          * `timer` - timer
          * `goal` - goal
          * `diary` - diary
          * `interest` - interest
          * `proposal` - proposal
          * `task` - task
          * `work` - work
          * `doing` - doing
          * `note` - note
          * `nickname` - nickname
          * `slang` - slang
          * `style` - style
          * `passage` - passage
          * `sticker` - sticker
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: person
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - memories
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMemoryList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: memories_create
      description: Add, correct or drop memories, in the form that her consolidation
        takes. With no channel they are open.
      tags:
      - memories
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewMemoriesRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MemoryList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/memories/{id}/:
    get:
      operationId: memories_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this memory.
        required: true
      tags:
      - memories
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Memory'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/memories/status/:
    get:
      operationId: memories_status_retrieve
      description: How far embedding has got and, for a channel, how full its audience's
        stores are.
      parameters:
      - in: query
        name: channel
        schema:
          type: string
          minLength: 1
        description: platform:id
      - in: query
        name: persona
        schema:
          type: string
          minLength: 1
        description: Her slug.
        required: true
      tags:
      - memories
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/messages/:
    post:
      operationId: messages_create
      description: Store a message. An id that the channel has seen before gets 200
        and changes nothing.
      tags:
      - messages
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedMessageRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredMessage'
          description: ''
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredMessage'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/operations/:
    get:
      operationId: operations_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - operations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedOperationList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/operations/{id}/:
    get:
      operationId: operations_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: string
          format: uuid
        description: A UUID string identifying this operation.
        required: true
      tags:
      - operations
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Operation'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/outbox/:
    get:
      operationId: outbox_retrieve
      description: Claim waiting deliveries, oldest first. Each is handed out once;
        post its receipt after sending it.
      parameters:
      - in: query
        name: platform
        schema:
          type: string
          minLength: 1
        description: The default is the token's own.
      - in: query
        name: wait
        schema:
          type: number
          format: double
          minimum: 0
          default: 0.0
        description: Seconds to wait, at most 120.
      tags:
      - outbox
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClaimedDeliveries'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/outbox/{id}/receipt/:
    post:
      operationId: outbox_receipt_create
      description: Report what became of a delivery. A late receipt still counts.
      parameters:
      - in: path
        name: id
        schema:
          type: string
        required: true
      tags:
      - outbox
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedReceiptRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Delivery'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/people/:
    get:
      operationId: people_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - people
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPersonList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: people_create
      description: Give someone a role, whether or not she has met them.
      tags:
      - people
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedPersonRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
          description: ''
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/people/{id}/:
    get:
      operationId: people_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this person.
        required: true
      tags:
      - people
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/people/link/:
    post:
      operationId: people_link_create
      description: Make two identities one person, who keeps the higher of their roles.
      tags:
      - people
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedLinkRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/people/unlink/:
    post:
      operationId: people_unlink_create
      description: Make a linked identity a person of its own again.
      tags:
      - people
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OneIdentityRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Person'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/:
    get:
      operationId: personas_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedPersonaList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: personas_create
      tags:
      - personas
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewPersonaRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Persona'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/:
    get:
      operationId: personas_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Persona'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: personas_partial_update
      description: Replace the files that are given, as a new revision.
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedPersonaChangeRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Persona'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/{control}/:
    post:
      operationId: personas_control
      description: Do what the command of that name does, and answer with her status.
      parameters:
      - in: path
        name: control
        schema:
          type: string
          enum:
          - disable
          - enable
          - mute
          - resume
          - wake
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/avatar/:
    get:
      operationId: personas_avatar_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/export/:
    get:
      operationId: personas_export_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      - in: query
        name: to
        schema:
          enum:
          - zip
          - png
          - json
          type: string
          x-spec-enum-id: f0c396232a995ab3
          default: zip
          minLength: 1
        description: |-
          Her folder, or a V3 card.

          * `zip` - zip
          * `png` - png
          * `json` - json
      - in: query
        name: with_memories
        schema:
          type: boolean
          default: false
        description: Also what she has learned of real people.
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/lorebooks/:
    get:
      operationId: personas_lorebooks_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/lorebooks/{name}/:
    delete:
      operationId: personas_lorebooks_destroy
      parameters:
      - in: path
        name: name
        schema:
          type: string
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/moods/:
    get:
      operationId: personas_moods_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedMoodList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/prompt/:
    get:
      operationId: personas_prompt_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SystemPrompt'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/revisions/:
    get:
      operationId: personas_revisions_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRevisionList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/revisions/{number}/restore/:
    post:
      operationId: personas_revisions_restore_create
      description: Roll her files back to a revision, as a new revision.
      parameters:
      - in: path
        name: number
        schema:
          type: integer
        required: true
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Persona'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/rewrite/:
    post:
      operationId: personas_rewrite_create
      description: 'Have the model write her soul again in the first person. Nothing
        is saved: PATCH it if you like it.'
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/personas/{slug}/status/:
    get:
      operationId: personas_status_retrieve
      parameters:
      - in: path
        name: slug
        schema:
          type: string
        required: true
      tags:
      - personas
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/plugins/:
    get:
      operationId: plugins_retrieve
      tags:
      - plugins
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/proposals/:
    get:
      operationId: proposals_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - proposals
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedProposalList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/proposals/{id}/:
    get:
      operationId: proposals_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this soul proposal.
        required: true
      tags:
      - proposals
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Proposal'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/proposals/{id}/{verdict}/:
    post:
      operationId: proposals_create
      description: Approving makes a revision of her soul, which is then shown in
        every chat.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique value identifying this soul proposal.
        required: true
      - in: path
        name: verdict
        schema:
          type: string
          enum:
          - approve
          - reject
        required: true
      tags:
      - proposals
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Proposal'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/recall/:
    post:
      operationId: recall_create
      description: The best that may be shown in a channel, ranked as for a turn.
        An unknown channel sees what is open.
      tags:
      - recall
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecallRequestRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Hits'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/routes/:
    get:
      operationId: routes_list
      description: Posting a task and persona that have a route replaces it.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - routes
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedRouteList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: routes_create
      description: Posting a task and persona that have a route replaces it.
      tags:
      - routes
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RouteRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/routes/{id}/:
    get:
      operationId: routes_retrieve
      description: Posting a task and persona that have a route replaces it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this task route.
        required: true
      tags:
      - routes
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Route'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: routes_destroy
      description: Posting a task and persona that have a route replaces it.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this task route.
        required: true
      tags:
      - routes
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/services/:
    get:
      operationId: services_all
      tags:
      - services
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServiceList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/services/{kind}/:
    patch:
      operationId: services_partial_update
      description: Another provider starts from its own defaults.
      parameters:
      - in: path
        name: kind
        schema:
          type: string
          enum:
          - image
          - search
          - speech
          - transcription
          - video
        required: true
      tags:
      - services
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedServiceRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Service'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/services/{kind}/test/:
    post:
      operationId: services_test_create
      description: It makes no picture, video or sound.
      parameters:
      - in: path
        name: kind
        schema:
          type: string
          enum:
          - image
          - search
          - speech
          - transcription
          - video
        required: true
      tags:
      - services
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/skills/:
    get:
      operationId: skills_retrieve
      tags:
      - skills
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                type: object
                additionalProperties: {}
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/speech/:
    post:
      operationId: speech_create
      description: These words in her voice, or in another. Nothing is sent.
      tags:
      - speech
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SampleRequest'
        required: true
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/stickers/:
    get:
      operationId: stickers_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - stickers
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedStickerList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: stickers_create
      tags:
      - stickers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewStickerRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sticker'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/stickers/{id}/:
    get:
      operationId: stickers_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this sticker.
        required: true
      tags:
      - stickers
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sticker'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    patch:
      operationId: stickers_partial_update
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this sticker.
        required: true
      tags:
      - stickers
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PatchedDescriptionRequest'
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Sticker'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: stickers_destroy
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this sticker.
        required: true
      tags:
      - stickers
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/stickers/{id}/content/:
    get:
      operationId: stickers_content_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this sticker.
        required: true
      tags:
      - stickers
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/stimuli/:
    post:
      operationId: stimuli_create
      description: Tell her that something happened, in a channel or in none.
      tags:
      - stimuli
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PostedStimulusRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StoredStimulus'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/switches/:
    get:
      operationId: switches_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - switches
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedSwitchList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: switches_create
      description: With no channel it is for all of hers, and with no persona for
        all. A null `is_on` removes the switch.
      tags:
      - switches
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SwitchRequest'
        required: true
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tasks/:
    get:
      operationId: tasks_list
      description: A task's steps are the trace at `turns/`, under its `turn`.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - tasks
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTaskList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tasks/{id}/:
    get:
      operationId: tasks_retrieve
      description: A task's steps are the trace at `turns/`, under its `turn`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delegated task.
        required: true
      tags:
      - tasks
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Task'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: tasks_destroy
      description: A task's steps are the trace at `turns/`, under its `turn`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delegated task.
        required: true
      tags:
      - tasks
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tasks/{id}/cancel/:
    post:
      operationId: tasks_cancel_create
      description: A task's steps are the trace at `turns/`, under its `turn`.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delegated task.
        required: true
      tags:
      - tasks
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Task'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/tasks/{id}/files/:
    get:
      operationId: tasks_files_list
      description: A task's steps are the trace at `turns/`, under its `turn`.
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this delegated task.
        required: true
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      tags:
      - tasks
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTaskFileList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/turns/:
    get:
      operationId: turns_list
      description: Traces, newest first.
      parameters:
      - in: query
        name: channel
        schema:
          type: string
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      - in: query
        name: state
        schema:
          type: string
      tags:
      - turns
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedTurnList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/turns/{id}/:
    get:
      operationId: turns_retrieve
      description: Traces, newest first.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this turn.
        required: true
      tags:
      - turns
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Turn'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/turns/{id}/retry/:
    post:
      operationId: turns_retry_create
      description: Run the stimuli of a failed turn again, if it had no effect.
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this turn.
        required: true
      tags:
      - turns
      security:
      - token: []
      responses:
        '202':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/user-tokens/:
    post:
      operationId: user_tokens_create
      description: Make a short-lived token that reaches only one user's private chats.
        It takes a `client` token.
      tags:
      - user-tokens
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserTokenWishRequest'
        required: true
      security:
      - token: []
      responses:
        '201':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/IssuedUserToken'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/works/:
    get:
      operationId: works_list
      parameters:
      - name: cursor
        required: false
        in: query
        description: The pagination cursor value.
        schema:
          type: string
      - name: limit
        required: false
        in: query
        description: Number of results to return per page.
        schema:
          type: integer
      - in: query
        name: persona
        schema:
          type: string
        description: A persona's slug.
      tags:
      - works
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PaginatedWorkList'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    post:
      operationId: works_create
      description: The same prompt returns the same work, while that is under way
        or its outcome is unknown.
      tags:
      - works
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OrderRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Work'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/works/{id}/:
    get:
      operationId: works_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this work.
        required: true
      tags:
      - works
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Work'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
    delete:
      operationId: works_destroy
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this work.
        required: true
      tags:
      - works
      security:
      - token: []
      responses:
        '204':
          description: No response body
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/works/{id}/cancel/:
    post:
      operationId: works_cancel_create
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this work.
        required: true
      tags:
      - works
      security:
      - token: []
      responses:
        '200':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Work'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/works/{id}/content/:
    get:
      operationId: works_content_retrieve
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this work.
        required: true
      tags:
      - works
      security:
      - token: []
      responses:
        '200':
          content:
            '*/*':
              schema:
                type: string
                format: binary
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
  /api/v1/works/{id}/send/:
    post:
      operationId: works_send_create
      parameters:
      - in: path
        name: id
        schema:
          type: integer
        description: A unique integer value identifying this work.
        required: true
      tags:
      - works
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DestinationRequest'
        required: true
      security:
      - token: []
      responses:
        '202':
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Work'
          description: ''
        4XX:
          description: A refusal that names its cause.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
        '503':
          description: Something that it needs is busy or away.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Error'
components:
  schemas:
    Account:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        site:
          type: string
          maxLength: 100
        handle:
          type: string
          maxLength: 200
        url:
          oneOf:
          - type: string
            format: uri
            maxLength: 500
          - type: string
            maxLength: 0
        note:
          type: string
          maxLength: 500
      required:
      - handle
      - id
      - persona
      - site
    AccountRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
        site:
          type: string
          minLength: 1
          maxLength: 100
        handle:
          type: string
          minLength: 1
          maxLength: 200
        url:
          oneOf:
          - type: string
            format: uri
            maxLength: 500
          - type: string
            maxLength: 0
        note:
          type: string
          maxLength: 500
      required:
      - handle
      - persona
      - site
    Admission:
      type: object
      properties:
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - Group
            * `private` - Private chat
          x-spec-enum-id: e280fab717d1c5b9
        subject:
          type: string
          description: A group's chat id, or a person's id.
          maxLength: 255
        name:
          type: string
          readOnly: true
        state:
          enum:
          - waiting
          - approved
          - blocked
          type: string
          description: |-
            * `waiting` - Waiting
            * `approved` - Approved
            * `blocked` - Blocked
          x-spec-enum-id: 3178ca73370a4d7b
      required:
      - kind
      - name
      - state
      - subject
    AdmissionRequest:
      type: object
      properties:
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - Group
            * `private` - Private chat
          x-spec-enum-id: e280fab717d1c5b9
        subject:
          type: string
          minLength: 1
          description: A group's chat id, or a person's id.
          maxLength: 255
        state:
          enum:
          - waiting
          - approved
          - blocked
          type: string
          description: |-
            * `waiting` - Waiting
            * `approved` - Approved
            * `blocked` - Blocked
          x-spec-enum-id: 3178ca73370a4d7b
      required:
      - kind
      - state
      - subject
    AdmissionRowRequest:
      type: object
      properties:
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - Group
            * `private` - Private chat
          x-spec-enum-id: e280fab717d1c5b9
        subject:
          type: string
          minLength: 1
          description: A group's chat id, or a person's id.
          maxLength: 255
      required:
      - kind
      - subject
    Appearance:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        number:
          type: integer
          maximum: 2147483647
          minimum: 0
        description:
          type: string
        has_reference:
          type: boolean
          readOnly: true
        author:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - author
      - created_at
      - description
      - has_reference
      - id
      - number
      - persona
    Attention:
      type: object
      properties:
        wake:
          type: boolean
        score:
          type: number
          format: double
        reasons:
          type: array
          items:
            type: string
      required:
      - reasons
      - score
      - wake
    AttentionFit:
      type: object
      properties:
        persona:
          type: string
        channel:
          type: string
        is_adjusted:
          type: boolean
          description: A fit, this one or an earlier one, is in use.
        tried_at:
          type: string
          format: date-time
          nullable: true
        labels:
          type: integer
          maximum: 2147483647
          minimum: 0
        later_labels:
          type: integer
          maximum: 2147483647
          minimum: 0
          description: Those that the scores were measured on.
        old_score:
          type: number
          format: double
          nullable: true
          description: F1 without the new fit. Null if there were too few labels.
        new_score:
          type: number
          format: double
          nullable: true
          description: F1 with the new fit.
        is_better:
          type: boolean
          description: The new fit was taken into use.
      required:
      - channel
      - is_adjusted
      - persona
    Cause:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
        fields:
          type: object
          additionalProperties:
            type: string
      required:
      - code
      - fields
      - message
    Channel:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
          readOnly: true
        channel:
          type: string
          readOnly: true
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - Group
            * `private` - Private chat
          x-spec-enum-id: e280fab717d1c5b9
          readOnly: true
        name:
          type: string
          readOnly: true
        topic:
          type: string
          readOnly: true
        privacy:
          enum:
          - members
          - open
          type: string
          x-spec-enum-id: f477c025da19effe
          description: |-
            For groups only.

            * `members` - Members: what is said here stays here and with its members
            * `open` - Open: she may bring it up anywhere
        dial:
          enum:
          - addressed
          - attentive
          - sociable
          - chatty
          type: string
          x-spec-enum-id: a2697362d59005d7
          description: |-
            For groups only.

            * `addressed` - Only when addressed: by a mention, a quote or her name
            * `attentive` - Attentive: also when a message is probably meant for her
            * `sociable` - Sociable: also joins in on her interests
            * `chatty` - Chatty: does both more readily
        time_zone:
          type: string
          description: Such as Asia/Shanghai. Empty means the default.
          maxLength: 64
        endpoint:
          type: string
          description: Null inherits the model.
          nullable: true
        options:
          type: object
          additionalProperties: {}
          description: Its own. Give only those that change; null inherits again.
        sources:
          type: object
          additionalProperties:
            type: string
          readOnly: true
          description: Where the value of each option comes from.
        quiet_until:
          type: string
          format: date-time
          readOnly: true
          nullable: true
          description: She was told /quiet.
        muted_until:
          type: string
          format: date-time
          readOnly: true
          nullable: true
          description: The group does not let her write.
      required:
      - channel
      - id
      - kind
      - muted_until
      - name
      - persona
      - quiet_until
      - sources
      - topic
    ClaimedDeliveries:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ClaimedDelivery'
        typing:
          type: array
          items:
            $ref: '#/components/schemas/InChannel'
          description: Where she has just begun to type.
      required:
      - results
    ClaimedDelivery:
      type: object
      properties:
        id:
          type: string
          format: uuid
        persona:
          type: string
        channel:
          type: string
        kind:
          type: string
        text:
          type: string
        state:
          enum:
          - waiting
          - claimed
          - delivered
          - failed
          - unknown
          - cancelled
          type: string
          description: |-
            * `waiting` - Waiting
            * `claimed` - Claimed
            * `delivered` - Delivered
            * `failed` - Failed
            * `unknown` - Unknown
            * `cancelled` - Cancelled
          x-spec-enum-id: 7b2d772f63bed012
        type:
          type: string
          readOnly: true
          description: message, react, poke or withdraw.
        reply_to:
          type: string
          nullable: true
          readOnly: true
          description: The message to quote, react to or withdraw.
        mentions:
          type: array
          items:
            $ref: '#/components/schemas/Mention'
          readOnly: true
        attachments:
          type: array
          items:
            $ref: '#/components/schemas/SentAttachment'
        pause:
          type: number
          format: double
          description: Seconds of typing since her previous message.
      required:
      - attachments
      - channel
      - kind
      - mentions
      - persona
      - reply_to
      - text
      - type
    Confirmation:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        channel:
          type: string
          nullable: true
        requester:
          type: integer
          nullable: true
        tool:
          type: string
          maxLength: 64
        arguments: {}
        state:
          enum:
          - waiting
          - confirmed
          - used
          - declined
          - lapsed
          - expired
          type: string
          description: |-
            * `waiting` - Waiting
            * `confirmed` - Confirmed
            * `used` - Used
            * `declined` - Declined
            * `lapsed` - Lapsed
            * `expired` - Expired
          x-spec-enum-id: e92dc962d2bfc531
        decided_by:
          type: string
        expires_at:
          type: string
          format: date-time
      required:
      - arguments
      - expires_at
      - id
      - persona
      - tool
    Connection:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        adapter:
          type: string
          maxLength: 64
        platform:
          type: string
          description: What the keys of its channels and people start with.
          maxLength: 80
        settings:
          type: object
          additionalProperties: {}
          readOnly: true
          description: Without the secret ones.
        is_enabled:
          type: boolean
        is_open:
          type: boolean
          description: She hears every chat, with no approval.
        withheld:
          type: array
          items:
            type: string
            maxLength: 16
          description: Abilities that are not permitted.
        state:
          type: string
          readOnly: true
        detail:
          type: string
          readOnly: true
        account:
          type: string
        code_to_scan:
          type: string
        abilities:
          type: object
          additionalProperties: {}
          readOnly: true
      required:
      - abilities
      - adapter
      - detail
      - id
      - persona
      - platform
      - settings
      - state
    ConsolidateRequestRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        passes:
          type: integer
          maximum: 10000
          minimum: 1
          default: 1
          description: At most so many increments.
        history:
          type: boolean
          default: false
          description: Her imported history, instead of the live talk.
      required:
      - channel
      - persona
    Delivery:
      type: object
      properties:
        id:
          type: string
          format: uuid
        persona:
          type: string
        channel:
          type: string
        kind:
          type: string
        text:
          type: string
        state:
          enum:
          - waiting
          - claimed
          - delivered
          - failed
          - unknown
          - cancelled
          type: string
          description: |-
            * `waiting` - Waiting
            * `claimed` - Claimed
            * `delivered` - Delivered
            * `failed` - Failed
            * `unknown` - Unknown
            * `cancelled` - Cancelled
          x-spec-enum-id: 7b2d772f63bed012
      required:
      - channel
      - kind
      - persona
      - text
    DeliveryState:
      type: object
      properties:
        id:
          type: string
          format: uuid
        state:
          enum:
          - waiting
          - claimed
          - delivered
          - failed
          - unknown
          - cancelled
          type: string
          description: |-
            * `waiting` - Waiting
            * `claimed` - Claimed
            * `delivered` - Delivered
            * `failed` - Failed
            * `unknown` - Unknown
            * `cancelled` - Cancelled
          x-spec-enum-id: 7b2d772f63bed012
        detail:
          type: string
    DestinationRequest:
      type: object
      properties:
        channel:
          type: string
          minLength: 1
          description: platform:id
      required:
      - channel
    Document:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        name:
          type: string
          maxLength: 200
        channels:
          type: array
          items:
            type: string
          nullable: true
          description: The keys of the only chats that may see it.
        passages:
          type: integer
        operation:
          type: string
          format: uuid
          nullable: true
          description: That of its latest upload.
      required:
      - id
      - name
      - passages
      - persona
    Endpoint:
      type: object
      properties:
        lessons:
          type: array
          items:
            $ref: '#/components/schemas/Lesson'
          readOnly: true
          description: What its refusals have taught. Any update forgets them.
        name:
          type: string
          description: Your own short name for it.
          maxLength: 64
          pattern: ^[-a-zA-Z0-9_]+$
        base_url:
          type: string
          description: For example https://api.deepseek.com/v1
          pattern: ^https?://[^\s/@?#]+(/[^\s?#]*)?$
          maxLength: 500
        model:
          type: string
          maxLength: 200
        is_default:
          type: boolean
          title: Default
          description: Used for every task that has no route.
        provider:
          enum:
          - openai
          - anthropic
          - deepseek
          - moonshot
          - mistral
          - generic
          - ''
          type: string
          x-spec-enum-id: 85be41d70e125936
          title: Quirks
          description: |-
            Whose quirks to follow. Left empty, the address and the model's name decide.

            * `openai` - openai
            * `anthropic` - anthropic
            * `deepseek` - deepseek
            * `moonshot` - moonshot
            * `mistral` - mistral
            * `generic` - generic
        has_tools:
          type: boolean
          title: Calls tools
          description: The model can call tools.
        can_see:
          type: boolean
          title: Sees pictures
          description: Pictures from chats are sent to it. If it refuses one, she
            goes on without.
        has_inline_reasoning:
          type: boolean
          title: May think aloud
          description: It may write reasoning into its answer. With this and tools
            off, plain text streams.
        context_window:
          type: integer
          maximum: 2147483647
          minimum: 1024
        max_output_tokens:
          type: integer
          maximum: 2147483647
          minimum: 16
          title: Longest answer, in tokens
        timeout_seconds:
          type: integer
          maximum: 3600
          minimum: 1
          title: Time-out, in seconds
          description: The longest that one call may take.
        input_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        cached_price:
          type: number
          format: double
          minimum: 0
          nullable: true
          title: Cached input price
          description: Empty means the input price.
        output_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        extra_body:
          title: Extra parameters
          description: 'Added to each request: {"temperature": 0.8}'
      required:
      - base_url
      - lessons
      - model
      - name
    EndpointRequest:
      type: object
      properties:
        api_key:
          type: string
          writeOnly: true
          maxLength: 4000
        name:
          type: string
          minLength: 1
          description: Your own short name for it.
          maxLength: 64
          pattern: ^[-a-zA-Z0-9_]+$
        base_url:
          type: string
          minLength: 1
          description: For example https://api.deepseek.com/v1
          pattern: ^https?://[^\s/@?#]+(/[^\s?#]*)?$
          maxLength: 500
        model:
          type: string
          minLength: 1
          maxLength: 200
        is_default:
          type: boolean
          title: Default
          description: Used for every task that has no route.
        provider:
          enum:
          - openai
          - anthropic
          - deepseek
          - moonshot
          - mistral
          - generic
          - ''
          type: string
          x-spec-enum-id: 85be41d70e125936
          title: Quirks
          description: |-
            Whose quirks to follow. Left empty, the address and the model's name decide.

            * `openai` - openai
            * `anthropic` - anthropic
            * `deepseek` - deepseek
            * `moonshot` - moonshot
            * `mistral` - mistral
            * `generic` - generic
        has_tools:
          type: boolean
          title: Calls tools
          description: The model can call tools.
        can_see:
          type: boolean
          title: Sees pictures
          description: Pictures from chats are sent to it. If it refuses one, she
            goes on without.
        has_inline_reasoning:
          type: boolean
          title: May think aloud
          description: It may write reasoning into its answer. With this and tools
            off, plain text streams.
        context_window:
          type: integer
          maximum: 2147483647
          minimum: 1024
        max_output_tokens:
          type: integer
          maximum: 2147483647
          minimum: 16
          title: Longest answer, in tokens
        timeout_seconds:
          type: integer
          maximum: 3600
          minimum: 1
          title: Time-out, in seconds
          description: The longest that one call may take.
        input_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        cached_price:
          type: number
          format: double
          minimum: 0
          nullable: true
          title: Cached input price
          description: Empty means the input price.
        output_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        extra_body:
          title: Extra parameters
          description: 'Added to each request: {"temperature": 0.8}'
      required:
      - base_url
      - model
      - name
    Error:
      type: object
      properties:
        error:
          $ref: '#/components/schemas/Cause'
      required:
      - error
    ForgetRequestRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        messages:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 255
          maxItems: 10000
        whole_channel:
          type: boolean
          default: false
        person:
          type: string
          minLength: 1
          description: platform:id
        memories:
          type: array
          items:
            type: integer
            maximum: 4611686018427387904
            minimum: 0
            format: int64
          maxItems: 10000
      required:
      - persona
    Hit:
      type: object
      properties:
        kind:
          type: string
        text:
          type: string
        score:
          type: number
          format: double
        sources:
          type: array
          items:
            type: string
          description: The platform's ids of messages.
        channel:
          type: string
          nullable: true
          description: Where it was learned.
        speaker:
          type: string
          nullable: true
        time:
          type: string
          format: date-time
        memory:
          type: integer
          nullable: true
      required:
      - channel
      - kind
      - memory
      - score
      - sources
      - speaker
      - text
      - time
    Hits:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Hit'
      required:
      - results
    InChannel:
      type: object
      properties:
        persona:
          type: string
          description: Her slug.
        channel:
          type: string
          description: platform:id
      required:
      - channel
      - persona
    IssuedUserToken:
      type: object
      properties:
        token:
          type: string
        user:
          type: string
        expires_at:
          type: string
          format: date-time
      required:
      - expires_at
      - token
      - user
    Lesson:
      type: object
      properties:
        setting:
          type: string
          maxLength: 64
        value: {}
        words:
          type: string
          description: The provider's own, without the key or anything that it quoted.
        learned_at:
          type: string
          format: date-time
      required:
      - learned_at
      - setting
      - value
      - words
    MarkRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        id:
          type: string
          minLength: 1
          description: The message's, on its platform.
          maxLength: 255
        is_for_her:
          type: boolean
          nullable: true
          description: Null takes the mark away.
      required:
      - channel
      - id
      - is_for_her
      - persona
    MemberChangeRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        joined:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 255
          maxItems: 5000
        left:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 255
          maxItems: 5000
        muted_until:
          type: string
          format: date-time
          nullable: true
          description: The group has muted her. Null ends that.
      required:
      - channel
      - persona
    MemberCount:
      type: object
      properties:
        channel:
          type: string
        members:
          type: integer
      required:
      - channel
      - members
    Memory:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        kind:
          enum:
          - summary
          - episode
          - fact
          - relationship
          - tie
          - deep
          - habit
          - file
          - timer
          - goal
          - diary
          - interest
          - proposal
          - task
          - work
          - doing
          - note
          - nickname
          - slang
          - style
          - passage
          - sticker
          type: string
          description: |-
            * `summary` - Summary
            * `episode` - Episode
            * `fact` - Fact
            * `relationship` - Relationship
            * `tie` - Tie
            * `deep` - Deep memory
            * `habit` - Habit
            * `file` - File
            * `timer` - Timer
            * `goal` - Goal
            * `diary` - Diary
            * `interest` - Interest
            * `proposal` - Soul proposal
            * `task` - Task
            * `work` - Picture or video
            * `doing` - Doing
            * `note` - Reading note
            * `nickname` - Nickname
            * `slang` - Slang
            * `style` - How a group talks
            * `passage` - Passage of a document
            * `sticker` - A group's sticker
          x-spec-enum-id: ff656e6817b2e30f
        text:
          type: string
          description: The memory as she is shown it.
        layer:
          type: object
          additionalProperties: {}
          readOnly: true
          description: The fields of its kind.
        channel:
          type: string
          nullable: true
        person:
          type: integer
          nullable: true
        is_authored:
          type: boolean
          description: It comes from her files.
        happened_at:
          type: string
          format: date-time
        sources:
          type: array
          items:
            $ref: '#/components/schemas/Source'
      required:
      - id
      - kind
      - layer
      - persona
      - sources
      - text
    MemoryList:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Memory'
      required:
      - results
    Mention:
      type: object
      properties:
        id:
          type: string
          maxLength: 255
        name:
          type: string
          default: ''
          maxLength: 1000
      required:
      - id
    MentionRequest:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 255
        name:
          type: string
          default: ''
          maxLength: 1000
      required:
      - id
    ModelCall:
      type: object
      properties:
        task:
          enum:
          - reply
          - summary
          - consolidation
          - delegation
          - vision
          - embedding
          - rehearsal
          - rewrite
          - test
          - evaluation
          - search
          - speech
          - transcription
          - image
          - video
          type: string
          description: |-
            * `reply` - Replies
            * `summary` - Summaries
            * `consolidation` - Consolidation
            * `delegation` - Delegated work
            * `vision` - Describing pictures
            * `embedding` - Embeddings
            * `rehearsal` - Rehearsals
            * `rewrite` - Rewriting a soul
            * `test` - Connection tests
            * `evaluation` - Evaluations
            * `search` - Web search
            * `speech` - Her voice
            * `transcription` - Hearing voice messages
            * `image` - Making pictures
            * `video` - Making video
          x-spec-enum-id: 50c95fd4914c3d01
        endpoint:
          type: string
          maxLength: 64
        model:
          type: string
        state:
          enum:
          - running
          - done
          - failed
          type: string
          description: |-
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
          x-spec-enum-id: 8b9faa6b82582f06
        prompt_tokens:
          type: integer
          maximum: 2147483647
          minimum: 0
        completion_tokens:
          type: integer
          maximum: 2147483647
          minimum: 0
        cached_tokens:
          type: integer
          maximum: 2147483647
          minimum: 0
        estimated:
          type: boolean
          description: The provider did not report these counts.
        cost:
          type: number
          format: double
        key_mark:
          type: string
          description: Tells one key from another, and nothing of it.
          maxLength: 16
        key_was_refused:
          type: boolean
        seconds:
          type: number
          format: double
          nullable: true
        first_token_seconds:
          type: number
          format: double
          nullable: true
        error:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - completion_tokens
      - created_at
      - endpoint
      - model
      - prompt_tokens
      - task
    Mood:
      type: object
      properties:
        valence:
          type: number
          format: double
        arousal:
          type: number
          format: double
        turn:
          type: integer
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - arousal
      - created_at
      - valence
    NewAppearanceRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
        description:
          type: string
          minLength: 1
        reference:
          type: string
          description: In base64. Empty takes it away.
      required:
      - persona
    NewConnectionRequest:
      type: object
      properties:
        settings:
          type: object
          additionalProperties: {}
          description: Those that are not named stay.
        is_open:
          type: boolean
        is_enabled:
          type: boolean
        withheld:
          type: array
          items:
            enum:
            - group
            - private
            - proactive
            - image
            - video
            - voice
            - sticker
            - quote
            - mention
            - react
            - poke
            - withdraw
            - typing
            type: string
            description: |-
              * `group` - group
              * `private` - private
              * `proactive` - proactive
              * `image` - image
              * `video` - video
              * `voice` - voice
              * `sticker` - sticker
              * `quote` - quote
              * `mention` - mention
              * `react` - react
              * `poke` - poke
              * `withdraw` - withdraw
              * `typing` - typing
            x-spec-enum-id: fe721b691927a4b6
        renew:
          type: boolean
          default: false
          description: Make a new token, or sign in afresh.
        persona:
          type: string
          minLength: 1
          description: Her slug.
        adapter:
          type: string
          minLength: 1
        platform:
          type: string
          default: ''
      required:
      - adapter
      - persona
    NewMemoriesRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          nullable: true
          minLength: 1
          description: platform:id
        changes:
          description: Lists of episodes, facts, relationships, ties, deep and habits;
            let_go.
      required:
      - changes
      - persona
    NewPersonaRequest:
      type: object
      properties:
        files:
          type: object
          additionalProperties:
            type: string
          description: 'Text by path: soul.md, persona.yaml, lore.md, memories/episodes.yaml,
            memories/relationships.yaml, growth/evolution.md.'
        reason:
          type: string
          default: ''
          maxLength: 1000
        slug:
          type: string
          minLength: 1
      required:
      - files
      - slug
    NewStickerRequest:
      type: object
      properties:
        description:
          type: string
          minLength: 1
        persona:
          type: string
          minLength: 1
        content:
          type: string
          minLength: 1
          description: In base64.
      required:
      - content
      - description
      - persona
    OneIdentityRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        identity:
          type: string
          minLength: 1
          description: platform:id
      required:
      - identity
      - persona
    Operation:
      type: object
      properties:
        id:
          type: string
          format: uuid
        persona:
          type: string
        kind:
          type: string
          maxLength: 32
        state:
          enum:
          - queued
          - running
          - done
          - failed
          - unknown
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `unknown` - Unknown
          x-spec-enum-id: 93d859df70a5b86b
        progress:
          type: string
        result: {}
        error:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - kind
      - persona
    OperationReceipt:
      type: object
      properties:
        operation:
          type: string
          format: uuid
      required:
      - operation
    OrderRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
        kind:
          enum:
          - image
          - video
          type: string
          description: |-
            * `image` - image
            * `video` - video
          x-spec-enum-id: 6e852665ef9e39ff
          default: image
        prompt:
          type: string
          minLength: 1
        shows_her:
          type: boolean
          default: false
      required:
      - persona
      - prompt
    PaginatedAccountList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Account'
    PaginatedAdmissionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Admission'
    PaginatedAppearanceList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Appearance'
    PaginatedAttentionFitList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/AttentionFit'
    PaginatedChannelList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Channel'
    PaginatedConfirmationList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Confirmation'
    PaginatedConnectionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Connection'
    PaginatedDocumentList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Document'
    PaginatedEndpointList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Endpoint'
    PaginatedMemoryList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Memory'
    PaginatedMoodList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Mood'
    PaginatedOperationList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Operation'
    PaginatedPersonList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Person'
    PaginatedPersonaList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Persona'
    PaginatedProposalList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Proposal'
    PaginatedRevisionList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Revision'
    PaginatedRouteList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Route'
    PaginatedStickerList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Sticker'
    PaginatedSwitchList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Switch'
    PaginatedTaskFileList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/TaskFile'
    PaginatedTaskList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Task'
    PaginatedTurnList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Turn'
    PaginatedWorkList:
      type: object
      required:
      - results
      properties:
        next:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cD00ODY%3D"
        previous:
          type: string
          nullable: true
          format: uri
          example: http://api.example.org/accounts/?cursor=cj0xJnA9NDg3
        results:
          type: array
          items:
            $ref: '#/components/schemas/Work'
    PastMessageRequest:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 255
        speaker:
          type: string
          minLength: 1
          description: Both the sender's id and their name.
          maxLength: 255
        time:
          type: string
          format: date-time
        text:
          type: string
          maxLength: 100000
        from_persona:
          type: boolean
          default: false
          description: She said it herself.
      required:
      - id
      - speaker
      - text
      - time
    PatchedChannelRequest:
      type: object
      properties:
        privacy:
          enum:
          - members
          - open
          type: string
          x-spec-enum-id: f477c025da19effe
          description: |-
            For groups only.

            * `members` - Members: what is said here stays here and with its members
            * `open` - Open: she may bring it up anywhere
        dial:
          enum:
          - addressed
          - attentive
          - sociable
          - chatty
          type: string
          x-spec-enum-id: a2697362d59005d7
          description: |-
            For groups only.

            * `addressed` - Only when addressed: by a mention, a quote or her name
            * `attentive` - Attentive: also when a message is probably meant for her
            * `sociable` - Sociable: also joins in on her interests
            * `chatty` - Chatty: does both more readily
        time_zone:
          type: string
          description: Such as Asia/Shanghai. Empty means the default.
          maxLength: 64
        endpoint:
          type: string
          minLength: 1
          description: Null inherits the model.
          nullable: true
        options:
          type: object
          additionalProperties: {}
          description: Its own. Give only those that change; null inherits again.
    PatchedConnectionChangeRequest:
      type: object
      properties:
        settings:
          type: object
          additionalProperties: {}
          description: Those that are not named stay.
        is_open:
          type: boolean
        is_enabled:
          type: boolean
        withheld:
          type: array
          items:
            enum:
            - group
            - private
            - proactive
            - image
            - video
            - voice
            - sticker
            - quote
            - mention
            - react
            - poke
            - withdraw
            - typing
            type: string
            description: |-
              * `group` - group
              * `private` - private
              * `proactive` - proactive
              * `image` - image
              * `video` - video
              * `voice` - voice
              * `sticker` - sticker
              * `quote` - quote
              * `mention` - mention
              * `react` - react
              * `poke` - poke
              * `withdraw` - withdraw
              * `typing` - typing
            x-spec-enum-id: fe721b691927a4b6
        renew:
          type: boolean
          default: false
          description: Make a new token, or sign in afresh.
    PatchedDescriptionRequest:
      type: object
      properties:
        description:
          type: string
          minLength: 1
    PatchedEndpointRequest:
      type: object
      properties:
        api_key:
          type: string
          writeOnly: true
          maxLength: 4000
        name:
          type: string
          minLength: 1
          description: Your own short name for it.
          maxLength: 64
          pattern: ^[-a-zA-Z0-9_]+$
        base_url:
          type: string
          minLength: 1
          description: For example https://api.deepseek.com/v1
          pattern: ^https?://[^\s/@?#]+(/[^\s?#]*)?$
          maxLength: 500
        model:
          type: string
          minLength: 1
          maxLength: 200
        is_default:
          type: boolean
          title: Default
          description: Used for every task that has no route.
        provider:
          enum:
          - openai
          - anthropic
          - deepseek
          - moonshot
          - mistral
          - generic
          - ''
          type: string
          x-spec-enum-id: 85be41d70e125936
          title: Quirks
          description: |-
            Whose quirks to follow. Left empty, the address and the model's name decide.

            * `openai` - openai
            * `anthropic` - anthropic
            * `deepseek` - deepseek
            * `moonshot` - moonshot
            * `mistral` - mistral
            * `generic` - generic
        has_tools:
          type: boolean
          title: Calls tools
          description: The model can call tools.
        can_see:
          type: boolean
          title: Sees pictures
          description: Pictures from chats are sent to it. If it refuses one, she
            goes on without.
        has_inline_reasoning:
          type: boolean
          title: May think aloud
          description: It may write reasoning into its answer. With this and tools
            off, plain text streams.
        context_window:
          type: integer
          maximum: 2147483647
          minimum: 1024
        max_output_tokens:
          type: integer
          maximum: 2147483647
          minimum: 16
          title: Longest answer, in tokens
        timeout_seconds:
          type: integer
          maximum: 3600
          minimum: 1
          title: Time-out, in seconds
          description: The longest that one call may take.
        input_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        cached_price:
          type: number
          format: double
          minimum: 0
          nullable: true
          title: Cached input price
          description: Empty means the input price.
        output_price:
          type: number
          format: double
          minimum: 0
          description: For a million tokens.
        extra_body:
          title: Extra parameters
          description: 'Added to each request: {"temperature": 0.8}'
    PatchedPersonaChangeRequest:
      type: object
      properties:
        files:
          type: object
          additionalProperties:
            type: string
          description: 'Text by path: soul.md, persona.yaml, lore.md, memories/episodes.yaml,
            memories/relationships.yaml, growth/evolution.md.'
        reason:
          type: string
          default: ''
          maxLength: 1000
        base:
          type: integer
          maximum: 2147483647
          minimum: 1
          description: The revision that was edited. If one of these files has changed
            since, the answer is 409.
    PatchedServiceRequest:
      type: object
      properties:
        provider:
          type: string
          minLength: 1
          maxLength: 16
        is_enabled:
          type: boolean
        base_url:
          type: string
          maxLength: 500
        api_key:
          type: string
          writeOnly: true
          maxLength: 2000
        model:
          type: string
          maxLength: 200
        voices:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 100
        workflow: {}
        extra_body: {}
        price:
          type: number
          format: double
          maximum: 1000000.0
          minimum: 0
          description: Of one call.
    Person:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        name:
          type: string
        role:
          enum:
          - guest
          - trusted
          - owner
          type: string
          description: |-
            * `guest` - Guest
            * `trusted` - Trusted
            * `owner` - Owner
          x-spec-enum-id: a7598b2e5e421c82
        identities:
          type: array
          items:
            type: string
      required:
      - id
      - identities
      - name
      - persona
    Persona:
      type: object
      properties:
        slug:
          type: string
          maxLength: 64
        name:
          type: string
          maxLength: 100
        aliases:
          type: array
          items:
            type: string
            maxLength: 100
        language:
          type: string
          maxLength: 8
        soul:
          type: string
        files: {}
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - name
      - slug
      - soul
    PostedAttachmentRequest:
      type: object
      properties:
        kind:
          enum:
          - image
          - sticker
          - voice
          - video
          - file
          - card
          - forward
          - location
          - contact
          - poll
          type: string
          description: |-
            * `image` - image
            * `sticker` - sticker
            * `voice` - voice
            * `video` - video
            * `file` - file
            * `card` - card
            * `forward` - forward
            * `location` - location
            * `contact` - contact
            * `poll` - poll
          x-spec-enum-id: 267abda7128e2ad1
        content:
          type: string
          minLength: 1
          description: In base64, for an image, a sticker or a voice message.
        note:
          type: string
          default: ''
          description: A sticker's meaning, a file's name, a card's title and address,
            or a forwarded log's lines.
          maxLength: 4000
      required:
      - kind
    PostedDocumentRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        name:
          type: string
          minLength: 1
          description: By default the file's.
          maxLength: 200
        text:
          type: string
          minLength: 1
          description: Markdown or plain.
          maxLength: 5000000
        file:
          type: string
          format: binary
          description: In a multipart request.
        url:
          type: string
          minLength: 1
          maxLength: 2000
        channels:
          type: array
          items:
            type: string
            minLength: 1
            description: platform:id
          description: With none it is open.
          maxItems: 1000
      required:
      - persona
    PostedFileRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 255
          pattern: ^[^/\\]+$
        content:
          type: string
          description: In base64.
      required:
      - content
      - name
    PostedHistoryRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - group
            * `private` - private
          x-spec-enum-id: ad21c1e22b642012
        messages:
          type: array
          items:
            $ref: '#/components/schemas/PastMessageRequest'
          maxItems: 100000
      required:
      - channel
      - kind
      - messages
      - persona
    PostedImportRequest:
      type: object
      properties:
        files:
          type: array
          items:
            $ref: '#/components/schemas/PostedFileRequest'
          maxItems: 500
        slug:
          type: string
          minLength: 1
          default: ''
          description: By default a free one. A lorebook is added to whoever has it.
        replace:
          type: boolean
          default: false
          description: Overwrite a persona of another name.
        pick:
          type: string
          minLength: 1
          default: ''
          description: Which of AstrBot's personas. By default the one that it uses.
        preview:
          type: boolean
          default: false
          description: Store nothing.
      required:
      - files
    PostedLinkRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        identity:
          type: string
          minLength: 1
          description: platform:id
        same_as:
          type: string
          minLength: 1
          description: platform:id
      required:
      - identity
      - persona
      - same_as
    PostedLogRequest:
      type: object
      properties:
        name:
          type: string
          minLength: 1
          maxLength: 255
          pattern: ^[^/\\]+$
        content:
          type: string
          description: In base64.
        persona:
          type: string
          minLength: 1
        chat:
          type: string
          minLength: 1
          default: ''
          description: Of a file with several, the title or channel of the one to
            take.
        channel:
          type: string
          minLength: 1
          default: ''
        kind:
          type: string
          minLength: 1
          default: ''
        speakers:
          type: object
          additionalProperties:
            type: string
            minLength: 1
          description: '"her" or platform:id, by id or name.'
        dates:
          type: string
          minLength: 1
          default: ''
          description: dmy, mdy or ymd, if the file's dates can be read either way.
        preview:
          type: boolean
          default: false
          description: Store nothing.
      required:
      - content
      - name
      - persona
    PostedMessageRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        id:
          type: string
          minLength: 1
          description: The platform's id for the message.
          maxLength: 255
        sender:
          $ref: '#/components/schemas/SenderRequest'
        text:
          type: string
          maxLength: 100000
        time:
          type: string
          format: date-time
          nullable: true
          description: ISO 8601. With no zone it is UTC.
        reply_to:
          type: string
          nullable: true
          maxLength: 255
        mentions_persona:
          type: boolean
          nullable: true
          default: false
        channel_name:
          type: string
          nullable: true
          maxLength: 1000
        channel_topic:
          type: string
          nullable: true
          maxLength: 5000
        attachments:
          type: array
          items:
            $ref: '#/components/schemas/PostedAttachmentRequest'
          maxItems: 4
        mentions:
          type: array
          items:
            $ref: '#/components/schemas/MentionRequest'
          description: The others whom it mentions or acts on.
          maxItems: 100
        act:
          enum:
          - poke
          - react
          - join
          - leave
          - mute
          - unmute
          type: string
          x-spec-enum-id: 7b467b5839b7babf
          description: |-
            For something that was done rather than said.

            * `poke` - poke
            * `react` - react
            * `join` - join
            * `leave` - leave
            * `mute` - mute
            * `unmute` - unmute
        edited:
          type: boolean
          description: '`text` replaces that of the message with this id.'
        abilities:
          type: array
          items:
            enum:
            - image
            - video
            - voice
            - sticker
            - quote
            - mention
            - poke
            - react
            - typing
            - withdraw
            - markdown
            type: string
            description: |-
              * `image` - image
              * `video` - video
              * `voice` - voice
              * `sticker` - sticker
              * `quote` - quote
              * `mention` - mention
              * `poke` - poke
              * `react` - react
              * `typing` - typing
              * `withdraw` - withdraw
              * `markdown` - markdown
            x-spec-enum-id: 9c087c275668dc20
          description: What you can deliver in this chat besides text. It holds until
            you give it again.
          maxItems: 11
        kind:
          enum:
          - group
          - private
          type: string
          description: |-
            * `group` - group
            * `private` - private
          x-spec-enum-id: ad21c1e22b642012
      required:
      - channel
      - id
      - kind
      - persona
      - sender
      - text
    PostedPersonRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        identity:
          type: string
          minLength: 1
          description: platform:id
        role:
          enum:
          - guest
          - trusted
          - owner
          type: string
          description: |-
            * `guest` - guest
            * `trusted` - trusted
            * `owner` - owner
          x-spec-enum-id: 2f60126b5e4e8e03
        name:
          type: string
          default: ''
          maxLength: 1000
      required:
      - identity
      - persona
      - role
    PostedReceiptRequest:
      type: object
      properties:
        status:
          enum:
          - delivered
          - failed
          - unknown
          type: string
          description: |-
            * `delivered` - delivered
            * `failed` - failed
            * `unknown` - unknown
          x-spec-enum-id: 78a17e33a0323e0d
        message_id:
          type: string
          default: ''
          description: The platform's id, so that quotes of it wake her.
          maxLength: 255
        detail:
          type: string
          default: ''
          description: Why it failed.
          maxLength: 1000
      required:
      - status
    PostedStimulusRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        kind:
          type: string
          minLength: 1
          description: Any word, such as `doorbell`.
          maxLength: 64
          pattern: ^\w[\w.:-]*$
        text:
          type: string
          maxLength: 100000
        channel:
          type: string
          nullable: true
          minLength: 1
          description: platform:id
        data:
          nullable: true
      required:
      - kind
      - persona
      - text
    Proposal:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        reason:
          type: string
        diff:
          type: string
          readOnly: true
        state:
          enum:
          - waiting
          - approved
          - rejected
          type: string
          description: |-
            * `waiting` - Waiting
            * `approved` - Approved
            * `rejected` - Rejected
          x-spec-enum-id: 1a3c0f67239a8742
        decided_by:
          type: string
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - diff
      - id
      - persona
      - reason
    RecallRequestRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        channel:
          type: string
          minLength: 1
          description: platform:id
        query:
          type: string
          maxLength: 100000
        limit:
          type: integer
          maximum: 200
          minimum: 1
          default: 10
        kinds:
          type: array
          items:
            enum:
            - message
            - summary
            - episode
            - fact
            - relationship
            - tie
            - deep
            - habit
            - file
            - timer
            - goal
            - diary
            - interest
            - proposal
            - task
            - work
            - doing
            - note
            - nickname
            - slang
            - style
            - passage
            - sticker
            type: string
            description: |-
              * `message` - message
              * `summary` - summary
              * `episode` - episode
              * `fact` - fact
              * `relationship` - relationship
              * `tie` - tie
              * `deep` - deep
              * `habit` - habit
              * `file` - file
              * `timer` - timer
              * `goal` - goal
              * `diary` - diary
              * `interest` - interest
              * `proposal` - proposal
              * `task` - task
              * `work` - work
              * `doing` - doing
              * `note` - note
              * `nickname` - nickname
              * `slang` - slang
              * `style` - style
              * `passage` - passage
              * `sticker` - sticker
            x-spec-enum-id: 364e38c350014d12
      required:
      - channel
      - persona
      - query
    ReplayDecision:
      type: object
      properties:
        name:
          type: string
        id:
          type: string
        score:
          type: number
          format: double
        wake:
          type: boolean
        reasons:
          type: array
          items:
            type: string
      required:
      - id
      - name
      - score
      - wake
    ReplayRequestRequest:
      type: object
      properties:
        names:
          type: array
          items:
            type: string
            minLength: 1
            maxLength: 255
          description: Who she is to be, each in turn.
          maxItems: 1000
        messages:
          type: array
          items:
            $ref: '#/components/schemas/PastMessageRequest'
          maxItems: 20000
        dial:
          enum:
          - addressed
          - attentive
          - sociable
          - chatty
          type: string
          description: |-
            * `addressed` - addressed
            * `attentive` - attentive
            * `sociable` - sociable
            * `chatty` - chatty
          x-spec-enum-id: a130bafcbfce4715
          default: sociable
        persona:
          type: string
          minLength: 1
          description: Also use this persona's aliases and interests.
        reasons:
          type: boolean
          default: false
          description: Give each decision's reasons.
      required:
      - messages
      - names
    ReplayResults:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/ReplayDecision'
      required:
      - results
    Revision:
      type: object
      properties:
        number:
          type: integer
          maximum: 2147483647
          minimum: 0
        author:
          type: string
        reason:
          type: string
        files: {}
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - author
      - created_at
      - files
      - number
    Route:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        task:
          enum:
          - reply
          - summary
          - consolidation
          - delegation
          - vision
          - embedding
          type: string
          description: |-
            * `reply` - Replies
            * `summary` - Summaries
            * `consolidation` - Consolidation
            * `delegation` - Delegated work
            * `vision` - Describing pictures
            * `embedding` - Embeddings
          x-spec-enum-id: d05dcae251613783
        persona:
          type: string
          nullable: true
        endpoint:
          type: string
          description: Your own short name for it.
        fallback:
          type: string
          description: Your own short name for it.
          nullable: true
      required:
      - endpoint
      - id
      - task
    RouteRequest:
      type: object
      properties:
        task:
          enum:
          - reply
          - summary
          - consolidation
          - delegation
          - vision
          - embedding
          type: string
          description: |-
            * `reply` - Replies
            * `summary` - Summaries
            * `consolidation` - Consolidation
            * `delegation` - Delegated work
            * `vision` - Describing pictures
            * `embedding` - Embeddings
          x-spec-enum-id: d05dcae251613783
        persona:
          type: string
          minLength: 1
          nullable: true
        endpoint:
          type: string
          minLength: 1
          description: Your own short name for it.
        fallback:
          type: string
          minLength: 1
          description: Your own short name for it.
          nullable: true
      required:
      - endpoint
      - task
    SampleRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
        text:
          type: string
          minLength: 1
          maxLength: 1000
        voice:
          type: string
          minLength: 1
          default: ''
      required:
      - persona
      - text
    Section:
      type: object
      properties:
        message:
          type: string
        section:
          type: string
        text:
          type: string
        tokens:
          type: integer
          description: Estimated.
      required:
      - message
      - section
      - text
      - tokens
    SenderRequest:
      type: object
      properties:
        id:
          type: string
          minLength: 1
          maxLength: 255
        name:
          type: string
          nullable: true
          default: ''
          maxLength: 1000
        bot:
          type: boolean
          nullable: true
          default: false
        rank:
          enum:
          - member
          - admin
          - owner
          - null
          type: string
          x-spec-enum-id: 9a2524b9644b07a4
          nullable: true
          description: |-
            In this group.

            * `member` - member
            * `admin` - admin
            * `owner` - owner
      required:
      - id
    SentAttachment:
      type: object
      properties:
        kind:
          type: string
        media_type:
          type: string
        content:
          type: string
          readOnly: true
          description: In base64.
      required:
      - content
      - kind
      - media_type
    Service:
      type: object
      properties:
        kind:
          enum:
          - search
          - speech
          - transcription
          - image
          - video
          type: string
          description: |-
            * `search` - Web search
            * `speech` - Her voice
            * `transcription` - Hearing voice messages
            * `image` - Making pictures
            * `video` - Making video
          x-spec-enum-id: b8806b54f43649f8
          readOnly: true
        provider:
          type: string
          maxLength: 16
        is_enabled:
          type: boolean
        base_url:
          type: string
          maxLength: 500
        has_key:
          type: boolean
          readOnly: true
        model:
          type: string
          maxLength: 200
        voices:
          type: array
          items:
            type: string
            maxLength: 100
        workflow: {}
        extra_body: {}
        price:
          type: number
          format: double
          maximum: 1000000.0
          minimum: 0
          description: Of one call.
      required:
      - has_key
      - kind
    ServiceList:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/Service'
      required:
      - results
    SignInAnswerRequest:
      type: object
      properties:
        answer:
          type: string
          minLength: 1
      required:
      - answer
    Source:
      type: object
      properties:
        id:
          type: string
        channel:
          type: string
      required:
      - channel
      - id
    Step:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        call:
          $ref: '#/components/schemas/ModelCall'
        prompt:
          type: array
          items:
            $ref: '#/components/schemas/Section'
          readOnly: true
        reasoning:
          type: string
        text:
          type: string
        finish_reason:
          type: string
      required:
      - call
      - id
      - prompt
    Sticker:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        description:
          type: string
          maxLength: 200
        media_type:
          type: string
          maxLength: 100
        sha256:
          type: string
          maxLength: 64
      required:
      - description
      - id
      - media_type
      - persona
      - sha256
    Stimulus:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        kind:
          type: string
          maxLength: 64
        message:
          type: string
          nullable: true
        sender:
          type: string
          nullable: true
        text:
          type: string
        data:
          nullable: true
        attention:
          allOf:
          - $ref: '#/components/schemas/Attention'
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
      required:
      - created_at
      - id
      - kind
      - text
    StoredMessage:
      type: object
      properties:
        id:
          type: string
        attention:
          $ref: '#/components/schemas/Attention'
      required:
      - attention
      - id
    StoredStimulus:
      type: object
      properties:
        id:
          type: integer
      required:
      - id
    Switch:
      type: object
      properties:
        subject:
          type: string
          description: mcp:NAME, skill:NAME, plugin:NAME or service:KIND.
        persona:
          type: string
          nullable: true
        channel:
          type: string
          nullable: true
          description: platform:id
        is_on:
          type: boolean
          nullable: true
      required:
      - is_on
      - subject
    SwitchRequest:
      type: object
      properties:
        subject:
          type: string
          minLength: 1
          description: mcp:NAME, skill:NAME, plugin:NAME or service:KIND.
        persona:
          type: string
          nullable: true
          minLength: 1
        channel:
          type: string
          nullable: true
          minLength: 1
          description: platform:id
        is_on:
          type: boolean
          nullable: true
      required:
      - is_on
      - subject
    SystemPrompt:
      type: object
      properties:
        text:
          type: string
      required:
      - text
    Task:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        channel:
          type: string
          nullable: true
        brief:
          type: string
        role:
          enum:
          - guest
          - trusted
          - owner
          - ''
          type: string
          x-spec-enum-id: a7598b2e5e421c82
          description: |-
            That of the turn that asked for it.

            * `guest` - Guest
            * `trusted` - Trusted
            * `owner` - Owner
        state:
          enum:
          - queued
          - running
          - done
          - failed
          - cancelled
          - unknown
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `cancelled` - Cancelled
            * `unknown` - Unknown
          x-spec-enum-id: f58ae481590bcca0
        error:
          type: string
        size:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          description: In bytes.
        created_at:
          type: string
          format: date-time
          readOnly: true
        finished_at:
          type: string
          format: date-time
          nullable: true
        tools:
          type: array
          items:
            type: string
          nullable: true
          description: If she narrowed them.
        turn:
          type: integer
          nullable: true
          description: The worker's trace.
        report:
          type: string
      required:
      - brief
      - created_at
      - id
      - persona
    TaskFile:
      type: object
      properties:
        name:
          type: string
          maxLength: 200
        text:
          type: string
      required:
      - name
      - text
    ToolCall:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        deliveries:
          type: array
          items:
            $ref: '#/components/schemas/DeliveryState'
        name:
          type: string
          maxLength: 64
        arguments:
          type: string
        state:
          enum:
          - running
          - done
          - failed
          - invalid
          - refused
          - unknown
          type: string
          description: |-
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `invalid` - Invalid
            * `refused` - Refused
            * `unknown` - Unknown
          x-spec-enum-id: fa4db1b955495a7e
        verdict:
          type: string
          maxLength: 20
        verdict_reason:
          type: string
        has_effect:
          type: boolean
        result:
          type: string
        seconds:
          type: number
          format: double
          nullable: true
        created_at:
          type: string
          format: date-time
          readOnly: true
        step:
          type: integer
          nullable: true
        confirmation:
          type: integer
          nullable: true
      required:
      - created_at
      - deliveries
      - id
      - name
      - state
    Turn:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        channel:
          type: string
          nullable: true
        role:
          enum:
          - guest
          - trusted
          - owner
          - ''
          type: string
          x-spec-enum-id: a7598b2e5e421c82
          description: |-
            Empty when no sender woke her.

            * `guest` - Guest
            * `trusted` - Trusted
            * `owner` - Owner
        state:
          enum:
          - running
          - done
          - failed
          - interrupted
          - unknown
          type: string
          description: |-
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `interrupted` - Interrupted
            * `unknown` - Unknown
          x-spec-enum-id: 8794594509a0975d
        error:
          type: string
        started_at:
          type: string
          format: date-time
          readOnly: true
        finished_at:
          type: string
          format: date-time
          nullable: true
        seconds:
          type: number
          format: double
          nullable: true
        is_scrubbed:
          type: boolean
          description: Its text was erased, as it held something forgotten.
        is_pruned:
          type: boolean
          readOnly: true
          description: Its trace is no longer kept, because of its age.
        is_delegated:
          type: boolean
          description: A worker's, on a task. It runs beside her own turns.
        stimuli:
          type: array
          items:
            $ref: '#/components/schemas/Stimulus'
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
        tool_calls:
          type: array
          items:
            $ref: '#/components/schemas/ToolCall'
      required:
      - id
      - is_pruned
      - persona
      - seconds
      - started_at
      - steps
      - stimuli
      - tool_calls
    UndoWishRequest:
      type: object
      properties:
        persona:
          type: string
          minLength: 1
          description: Her slug.
        target:
          type: string
          minLength: 1
          description: An import's id, or platform:id for all that was imported into
            a channel.
        preview:
          type: boolean
          default: false
          description: Erase nothing.
      required:
      - persona
      - target
    UserTokenWishRequest:
      type: object
      properties:
        user:
          type: string
          minLength: 1
          description: The front end's id for them, as in `user` on /v1.
          maxLength: 255
        persona:
          type: string
          minLength: 1
          description: Her slug. Without it, all that the maker reaches.
        seconds:
          type: integer
          maximum: 86400
          minimum: 1
          default: 3600
      required:
      - user
    Work:
      type: object
      properties:
        id:
          type: integer
          readOnly: true
        persona:
          type: string
        channel:
          type: string
          nullable: true
        brief:
          type: string
        role:
          enum:
          - guest
          - trusted
          - owner
          - ''
          type: string
          x-spec-enum-id: a7598b2e5e421c82
          description: |-
            That of the turn that asked for it.

            * `guest` - Guest
            * `trusted` - Trusted
            * `owner` - Owner
        state:
          enum:
          - queued
          - running
          - done
          - failed
          - cancelled
          - unknown
          type: string
          description: |-
            * `queued` - Queued
            * `running` - Running
            * `done` - Done
            * `failed` - Failed
            * `cancelled` - Cancelled
            * `unknown` - Unknown
          x-spec-enum-id: f58ae481590bcca0
        error:
          type: string
        size:
          type: integer
          maximum: 9223372036854775807
          minimum: 0
          format: int64
          description: In bytes.
        created_at:
          type: string
          format: date-time
          readOnly: true
        finished_at:
          type: string
          format: date-time
          nullable: true
        kind:
          enum:
          - image
          - video
          type: string
          description: |-
            * `image` - Making pictures
            * `video` - Making video
          x-spec-enum-id: 5cc2fc296768831a
        shows_her:
          type: boolean
        media_type:
          type: string
          maxLength: 100
        sha256:
          type: string
          maxLength: 64
        deliveries:
          type: array
          items:
            $ref: '#/components/schemas/DeliveryState'
      required:
      - brief
      - created_at
      - deliveries
      - id
      - kind
      - persona
  securitySchemes:
    token:
      type: http
      scheme: bearer
