package credential_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/codemode/codemode/bridge/internal/credential"
	"github.com/codemode/codemode/bridge/internal/secret"
)

func maskerOf(t *testing.T, config credential.Config) *secret.Masker {
	masker := new(secret.Masker)
	for _, c := range credential.In("s", config) {
		require.NoError(t, masker.Add(c.Name, c.Value, c.After...))
	}
	return masker
}

func env(name, value string) credential.Config {
	return credential.Config{Env: map[string]string{name: value}}
}

func header(name, value string) credential.Config {
	return credential.Config{Headers: map[string]string{name: value}}
}

func args(all ...string) credential.Config { return credential.Config{Args: all} }

func TestACredentialIsMaskedAnywhere(t *testing.T) {
	const v = "dummy-Value-0123"
	for _, config := range []credential.Config{
		env("GITHUB_TOKEN", v), env("PGPASSWORD", v), env("apiKey", v), env("DB_PASS", v), env("GH_PAT", v), env("AWS_SECRET_ACCESS_KEY", v+"\n"),
		env("DATABASE_URL", "postgres://u:"+v+"@db/x"), env("REDIS", "redis://:"+v+"@db"), env("REMOTE", "https://"+v+"@example.com"),
		env("CONNECTION", "Server=db;Password="+v+";Port=1"), env("HEADERS", `{"Authorization": "Bearer `+v+`"}`),
		header("Authorization", "Bearer "+v), header("Authorization", "token "+v), header("Authorization", v), header("x-api-key", v),
		header("Cookie", "theme=dark; sid="+v), header("Authorization", "Basic dTpkdW1teS1WYWx1ZS0wMTIz"), header("X-Upstream", "Bearer "+v),
		args("--api-key", v), args("--token=" + v), args("-e", "API_TOKEN="+v), args("--env=API_TOKEN=" + v),
		args("--header", "Authorization: Bearer "+v), args("--header", "X-Api-Key:"+v), args("--config", `{"a":{"apiKey":"`+v+`"}}`),
		args("-c", "exec server --verbose --token "+v), args("-c", "TOKEN='"+v+"' server"), args("-c", `proxy -H "X-Api-Key: `+v+`"`),
		env("SESSION_ID", v), env("INSTAGRAM_SESSIONID", v), env("PHPSESSID", v), header("X-Session-Id", v),
		env("ORACLE_CONNECTION_STRING", "me/"+v+"@db:1521/x"), args("--db", `me/"`+v+`"@//db/x`), args("jdbc:oracle:thin:me/" + v + "@db"),
		args("--user", "me:"+v), args("--user=me:" + v),
		args("mysql://u:" + v + "@db"), {URLs: []string{"https://example.com/mcp?a=1&api_key=" + strings.ReplaceAll(v, "-", "%2D")}}, {ClientSecret: v},
	} {
		assert.Regexp(t, `^a \[secret:s_[\w-]+\] b$`, maskerOf(t, config).Text("a "+v+" b"), "%v", config)
	}
	assert.NotContains(t, maskerOf(t, env("DB", "postgres://u:dummy/Value+0123@db/x")).Text("dummy/Value+0123"), "Value")
	assert.Empty(t, credential.In("s", args("http://localhost:8080/users/ann@example.com")))
	const slashFirst = "/K7MDENGbPxRfiCY+DUMMYKEY"
	assert.Equal(t, "[secret:s_KEY]", maskerOf(t, env("KEY", slashFirst)).Text(slashFirst))
}

func TestAKeyIsFoundInListsHeadersAndPaths(t *testing.T) {
	const v = "dummyK7q2Xw9RtZp4LmB8vNc"
	for _, config := range []credential.Config{
		env("DBPASS", v), env("OPENAIKEY", v), env("SLACK_TOKEN_USER", v), env("PRIMARY_KEY", v), env("API_KEYS", "other,"+v), env("AUTH", "me:"+v),
		env("API_HEADERS", "Accept:*/*,Authorization:Bearer "+v), env("API_HEADERS", "X-Api-Key: "+v+"\nAccept: */*"),
		env("OTEL_HEADERS", "Authorization=Bearer "+v+",a=1"), env("OTEL_HEADERS", "api-key="+v+",a=1"),
		env("SITES", ` [{"password": "`+v+`"}]`), env("CONFIG", `{"tokens": ["`+v+`"]}`), env("DSN", "root:"+v+"@tcp(db:3306)/x"),
		args("--header=Authorization: Bearer " + v), args("--headers", "Authorization", "Bearer "+v), args("-H", "X-Api-Key", v),
		env("SLACK", "https://hooks.example.com/services/T01/B02/"+v), args("proxy", "https://mcp.example.com/s/"+v+"/mcp"),
		{URLs: []string{"https://example.com/bot123:" + v}}, {URLs: []string{"https://example.com/v2/" + v + "?a=1"}},
	} {
		assert.Regexp(t, `^Authorization: Bearer \[secret:s_[\w-]+\]$`, maskerOf(t, config).Text("Authorization: Bearer "+v), "%v", config)
	}
}

func TestAnIDInAPathIsMaskedOnlyThere(t *testing.T) {
	const id = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"
	masker := maskerOf(t, credential.Config{URLs: []string{"https://example.com/mcp/" + id}})
	assert.Equal(t, "POST /[secret:s_url_key] for "+id, masker.Text("POST /mcp/"+id+" for "+id))
}

func TestSettingsThatLookLikeCredentialsSpoilNoData(t *testing.T) {
	const document = "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74O"
	const tenant = "https://example.com/3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c/v2"
	const named = "https://example.com/mcp/2024-01-15-preview-v2/CustomerOrdersByRegion"
	for text, config := range map[string]credential.Config{
		"created_at_desc": env("SORT_KEY", "created_at_desc"), "my-org_my-service": env("SONAR_PROJECT_KEY", "my-org_my-service"),
		"some-long-repository": env("REPO", "me/some-long-repository@main"), "some-long-package": args("scope/some-long-package@1.2.3"),
		"Authorization": env("AUTH_HEADER", "Authorization"), "shop:sessions:1": env("KEY_PREFIX", "shop:sessions:"),
		"production-admin": env("AUTH_USER", "production-admin"), "cache.example.com": env("PROXY_BYPASS", "cache.example.com"),
		"my-project-folder": args("--no-auth", "my-project-folder"), document: env("SHEET", "https://example.com/d/"+document),
		`{"code":"US"}`: {URLs: []string{"https://example.com?code=US"}}, tenant: {URLs: []string{tenant}}, named: {URLs: []string{named}},
	} {
		assert.Equal(t, text, maskerOf(t, config).Text(text))
	}
}

func TestWhatIsNoCredentialStays(t *testing.T) {
	const v = "https://example.com/eu-west"
	for _, name := range []string{"REGION", "AUTHOR", "TOKENIZER", "KEYBOARD", "MONKEY", "TOKEN_URL", "AUTH_TYPE", "PATH", "_"} {
		assert.Empty(t, credential.In("s", credential.Config{
			Env: map[string]string{name: v}, Headers: map[string]string{name: v}, Args: []string{"--" + name, v, "--no-auth", "--port=1"}, URLs: []string{v + "?" + name + "=x"},
		}), name)
	}
}

func TestWhatCouldBeDataIsMaskedOnlyAfterItsName(t *testing.T) {
	masker := maskerOf(t, credential.Config{
		Env:     map[string]string{"DB_CONNECT": "scott/tiger@db", "PROJECT_KEY": "ENG", "MAX_TOKENS": "4096", "KEY_FILE": "/etc/service/private", "DB": "postgres://postgres:postgres@db/postgres"},
		Headers: map[string]string{"X-API-KEY": "abc", "Authorization": "Bearer xyz"},
		Args:    []string{"--password", "admin"},
	})
	for text, want := range map[string]string{
		"ENG-12 has 4096 postgres rows in /etc/service/private, abc xyz admin": "",
		"MY_PROJECT_KEY=ENG PROJECT_KEY=ENGINE project_key=ENG MAX_TOKENS4096": "",
		"PROJECT_KEY=ENG\nMAX_TOKENS: 4096":                                    "PROJECT_KEY=[secret:s_PROJECT_KEY]\nMAX_TOKENS: [secret:s_MAX_TOKENS]",
		`{\"KEY_FILE\": \"\/etc\/service\/private\"}`:                          `{\"KEY_FILE\": \"[secret:s_KEY_FILE]\"}`,
		"postgres://postgres:postgres@db/postgres":                             "postgres://postgres:[secret:s_url_password]@db/postgres",
		"as scott/tiger@db, a tiger":                                           "as scott/[secret:s_url_password]@db, a tiger",
		"X-Api-Key:[abc] authorization: Bearer xyz":                            "X-Api-Key:[[secret:s_X-API-KEY]] authorization: Bearer [secret:s_Authorization]",
	} {
		if want == "" {
			want = text
		}
		assert.Equal(t, want, masker.Text(text))
	}
	assert.JSONEq(t,
		`{"MAX_TOKENS":"[secret:s_MAX_TOKENS]","size":4096,"argv":["admin","--password","[secret:s_password]"],"env":[{"name":"PROJECT_KEY","value":"[secret:s_PROJECT_KEY]"}],"value":"ENG"}`,
		string(masker.JSON([]byte(`{"MAX_TOKENS":4096,"size":4096,"argv":["admin","--password","admin"],"env":[{"name":"PROJECT_KEY","value":"ENG"}],"value":"ENG"}`))))
}
