-- Does what a person would, and saves nothing. An error makes Neovim exit 1.
local function await(what, condition)
  assert(vim.wait(30000, condition, 10), what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

local function open(file)
  vim.cmd.edit(file)
  await("the server attaches", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end

-- Replaces the lines from one on, and leaves the cursor at the end of the last.
local function type_from(line, lines)
  vim.api.nvim_buf_set_lines(0, line - 1, -1, true, lines)
  vim.api.nvim_win_set_cursor(0, { line + #lines - 1, #lines[#lines] })
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local answer = assert(client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 30000, vim.api.nvim_get_current_buf()))
  return assert(answer.result, vim.inspect(answer)), client
end

local function complete(label)
  local list, client = ask("textDocument/completion")
  local item = assert(vim.iter(list.items):find(function(item) return item.label == label end), "no completion " .. label)
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  return vim.api.nvim_get_current_line()
end

local function has_only(code)
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].code == code
end

vim.o.virtualedit = "onemore"
vim.cmd("filetype on")

open("live/patch.yaml")
type_from(4, { 'spec: {template: {metadata: {annotations: {a: "🛒"}}}, replcas: 3}' })
await("a finding in the unsaved patch", function() return has_only("unknown-field") end)
local found = vim.diagnostic.get(0)[1]
assert(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1] == "replcas", vim.inspect(found))

vim.lsp.buf.code_action({ apply = true })
await("its quick fix", function() return vim.api.nvim_get_current_line():find('"🛒"}}}, replicas: 3}', 1, true) and #vim.diagnostic.get(0) == 0 end)

type_from(4, { "spec:", "  replicas: 3", "  strat" })
assert(complete("strategy") == "  strategy:")
type_from(7, { "    type: Rec" })
assert(complete("Recreate") == "    type: Recreate")

vim.api.nvim_win_set_cursor(0, { 5, 4 })
local hover = ask("textDocument/hover").contents.value
assert(hover:find("integer") and hover:find("desired") and hover:find("pods"), hover)

open("widget.yaml")
type_from(4, { "size: 50" })
await("a CEL rule on unsaved text", function() return has_only("cel") end)

print("all steps passed")
