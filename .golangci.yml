version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled]
    # Imports point down the table in docs/architecture.md.
    depguard:
      rules:
        conformance:
          files: ["**/conformance/**", "**/bridge/**", "!**/cmd/**"]
          deny:
            - { pkg: github.com/codemode/codemode/cmd, desc: it is above }
        bridge:
          files: ["**/bridge/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/conformance, desc: it is above }
        bridge-core:
          files: ["**/bridge/*.go", "**/bridge/internal/**", "!**/mcptest/**", "!**/lines/**", "!$test"]
          deny:
            - { pkg: modernc.org/sqlite, desc: only bridge/journal links SQLite }
            - { pkg: github.com/modelcontextprotocol, desc: only bridge/mcp and bridge/gateway link MCP }
        mcp-client:
          files: ["**/bridge/mcp/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/bridge/gateway, desc: it is above }
        engine:
          files: ["**/starhost/**", "**/builtins/**", "**/translate/**", "**/internal/**", "!**/bridge/**", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/conformance, desc: it is above }
            - { pkg: github.com/codemode/codemode/bridge, desc: it is above }
            - { pkg: github.com/dop251/goja$, desc: "goja's parser is used, never its runtime" }
        below-starhost:
          files: ["**/builtins/**", "**/translate/**", "**/internal/**", "!**/bridge/**", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/starhost, desc: it is above }
        below-builtins:
          files: ["**/translate/**", "**/internal/**", "!**/bridge/**", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/builtins, desc: it is above }
        below-translate:
          files: ["**/internal/**", "!**/translate/**", "!**/bridge/**", "!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/codemode/codemode/translate, desc: it is above }
  exclusions:
    presets: [std-error-handling]
    rules:
      # Its methods are Starlark's interfaces, once for each kind of value.
      - { path: internal/js/starlark.go, linters: [revive], text: should have comment }
      # Its methods are those of bridge.Store, which has their comments.
      - { path: bridge/internal/memstore, linters: [revive], text: should have comment }
      # The fixtures of tests say by their names what they are.
      - { path: bridge/internal/mcptest, linters: [revive], text: should have comment }
      # A test's tools have the signature that a tool must.
      - { path: _test.go, linters: [unparam], text: is always nil }
formatters:
  enable: [gofmt]
