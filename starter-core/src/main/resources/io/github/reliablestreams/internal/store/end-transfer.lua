-- Removes the messages of a transfer that every partition has accepted, unless another instance has done so. It follows
-- delayed.lua, which has the other keys.
-- KEYS 5: the transfer, as in begin-transfer.lua
-- ARGV: the transfer's number, for how many milliseconds to remember it
-- Returns how many of the messages had been deleted.
local transfer, lost = split(call('GET', KEYS[5]) or ''), 0
if transfer[1] ~= ARGV[1] or #transfer == 1 then return 0 end

for i = 3, #transfer do lost = lost + 1 - removeDelayed(transfer[i]) end
deleteEmptyKeys()
call('SET', KEYS[5], ARGV[1], 'PX', ARGV[2])
return lost
