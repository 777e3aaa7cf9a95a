-- Removes the messages of a move that every partition has accepted, unless another instance has done so. It follows
-- delayed.lua, which has the other keys.
-- KEYS 5: the move, as in begin-move.lua
-- ARGV: the move's number, for how many milliseconds to remember it
-- Returns how many of the messages had been deleted.
local move, lost = split(call('GET', KEYS[5]) or ''), 0
if move[1] ~= ARGV[1] or #move == 1 then return 0 end

for i = 3, #move do lost = lost + 1 - removeDelayed(move[i]) end
deleteEmptyKeys()
call('SET', KEYS[5], ARGV[1], 'PX', ARGV[2])
return lost
