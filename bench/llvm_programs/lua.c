// Embeds Lua, with a script that uses calls, tables, strings, closures, coroutines and errors.
// No table is keyed by an object, since its hash would depend on the layout of the program.
#include <stdio.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

static const char kScript[] =
    "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
    "print(fib(24))\n"
    "local function tree(n) return n == 0 and {} or {tree(n - 1), tree(n - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "local nodes = 0\n"
    "for i = 1, 20 do nodes = nodes + size(tree(10)) end\n"
    "print(nodes)\n"
    "local words, counts = {}, {}\n"
    "for i = 1, 10000 do words[i] = string.format('w%x', i * 7919 % 4093) end\n"
    "table.sort(words, function(a, b) return a < b end)\n"
    "local text = table.concat(words, ' ')\n"
    "for word in text:gmatch('%w+') do counts[word] = (counts[word] or 0) + 1 end\n"
    "print(#text, counts.w7, select(2, text:gsub('a(%d)', '%1b')), text:upper():sub(-20))\n"
    "local Point = {}\n"
    "Point.__index = Point\n"
    "function Point.__add(a, b) return setmetatable({x = a.x + b.x, y = a.y + b.y}, Point) end\n"
    "function Point:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end\n"
    "local sum = setmetatable({x = 0, y = 0}, Point)\n"
    "for i = 1, 20000 do sum = sum + {x = i % 7, y = i / 8} end\n"
    "print(string.format('%.3f', sum:length()))\n"
    "local total = 0\n"
    "for n in coroutine.wrap(function() for i = 1, 10000 do coroutine.yield(i) end end) do\n"
    "  total = total + n + select('#', pcall(n % 10 == 0 and error or math.abs, n))\n"
    "end\n"
    "for i = 1, 300 do total = total + load('local a = ' .. i .. ' return a * a // 3')() end\n"
    "print(total)\n";

int main(void) {
  lua_State* state = luaL_newstate();
  luaL_openlibs(state);
  const int status = luaL_dostring(state, kScript);
  if (status != LUA_OK) puts(lua_tostring(state, -1));
  lua_close(state);
  return status;
}
