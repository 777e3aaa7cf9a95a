-- Appends outbox rows, each once, and leaves one receipt for them all until end-turn.lua hears that they are deleted.
-- It follows runs.lua, which has the other keys and arguments.
-- KEYS 5: the relay hash
-- ARGV 1 and 2: the turn's token, the rows' names with spaces between them
-- Returns a word for each row, 'late' if the turn has ended, or nil if the stream has been partitioned.
local turn, earlierRows, earlierWords = unpack(call('HMGET', KEYS[5], 'turn', 'rows', 'words'))
if turn ~= ARGV[1] then return 'late' end
if call('EXISTS', KEYS[6]) == 1 then return false end

-- The rows of a turn that didn't end may come again in any batch, so each gets a receipt of its own.
if earlierRows then
  local rows = split(earlierRows)
  for i, word in ipairs(split(earlierWords)) do
    if word ~= '!' then call('HSET', KEYS[5], rows[i], word) end
  end
end
local words = call('HLEN', KEYS[5]) > 3 and call('HMGET', KEYS[5], unpack(split(ARGV[2]))) or {}

-- Rows that were appended before an error need their receipt too. Any later row that has a word has its own receipt.
local ok, problem = pcall(appendRuns, words)
local failedIn, count = running, 0
while words[count + 1] do count = count + 1 end
local result = table.concat(words, ' ', 1, count)

-- This is written even if nothing was appended, since WAIT vouches only for what precedes its connection's last write.
call('HSET', KEYS[5], 'rows', ARGV[2], 'words', result)
if not ok then
  running = failedIn
  error(problem, 0)
end
return result
