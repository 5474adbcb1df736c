// Duktape, and a script that goes through its compiler, collector, regular expressions and JSON.
#include "/usr/share/duktape/duktape.c"

static const char kScript[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
    "var out = [fib(21)], words = {};"
    "for (var i = 0; i < 5000; i++) words['w' + (i * 7919 % 1013).toString(36)] = [i, i / 7];"
    "out.push(Object.keys(words).sort().slice(0, 9), JSON.parse(JSON.stringify(words)).w7);"
    "out.push('to be or not to be'.replace(/(\\w+) (be)/g, '$2 \\u00e9 $1').toUpperCase());"
    "try { null.field; } catch (error) { out.push(error.name); } finally { out.push(-7 >>> 3); }"
    "out.push(new Date(Date.UTC(2020, 1, 29)).toISOString(), (1 / 3).toFixed(9));"
    "out.push(encodeURIComponent('a b/\\u20ac'), Duktape.enc('base64', 'whittle'));"
    "out.push(new DataView(new Uint16Array([513, 1027]).buffer).getInt32(0));"
    "out.push(CBOR.decode(CBOR.encode({list: [1, -2.5, 'x', true]})), eval('6 * 7'));"
    "JSON.stringify(out)";

int main(void) {
  duk_context* context = duk_create_heap_default();
  const int status = duk_peval_string(context, kScript);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return status;
}
