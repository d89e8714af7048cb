base_url: ${env:GITEA_URL}
build: {http: /api/v1/version, select: $.version}
authorization: {by: the owner of this machine}

# Each trial gets a new repository. Sessions outlive that, so one login serves them all.
reset:
  http:
    url: /api/v1/user/repos
    headers: {Authorization: "token ${secret:GITEA_TOKEN}"}
    json: {name: "${trial}"}

identities:
  ada:
    login:
      - I open "/user/login"
      - I fill "Username or Email Address" with "ada"
      - I fill "Password" with "${secret:GITEA_PASSWORD}"
      - I click button "Sign In"
      - I see link "Notifications"

oracles:
  issues:
    key: number
    sql:
      dsn: sqlite:${env:GITEA_DATABASE}
      query: |
        select issue."index" as number, issue.name as title, issue.content as body, user.name as author,
               iif(issue.is_closed, 'closed', 'open') as state,
               (select group_concat(label.name) from issue_label join label on label.id = label_id
                where issue_id = issue.id) as labels
        from issue
        join repository on repository.id = issue.repo_id
        join user on user.id = issue.poster_id
        where repository.name = ${trial}

arms:
  after: {inject: tools.js}
