// SQLite in memory: inserts through a prepared statement, then indexes, joins, sorts and updates.
#include <stdio.h>

#include "sqlite3.h"

enum { kOrders = 10000, kCustomers = 499 };

static const char kSchema[] =
    "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT UNIQUE, region INTEGER);"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INTEGER, price REAL, note TEXT);"
    "WITH RECURSIVE ids(id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids WHERE id < 498)"
    "  INSERT INTO customers SELECT id, printf('c%x', id * 7919), id % 7 FROM ids;"
    "BEGIN;";

static const char kQueries[] =
    "COMMIT;"
    "CREATE INDEX by_customer ON orders(customer, price);"
    "SELECT region, count(*), round(avg(price), 3) FROM orders"
    "  JOIN customers ON customer = customers.id GROUP BY region;"
    "SELECT note FROM orders WHERE note LIKE '%a_1%' ORDER BY note DESC LIMIT 5;"
    "SELECT name, (SELECT max(price) FROM orders WHERE customer = customers.id) AS most"
    "  FROM customers ORDER BY most, name LIMIT 5;"
    "UPDATE orders SET price = price * 2, note = upper(note) WHERE id % 3 = 0;"
    "DELETE FROM orders WHERE customer IN (SELECT id FROM customers WHERE region = 2);"
    "SELECT count(DISTINCT note), total(price) FROM orders;"
    "SELECT max(running) FROM (SELECT sum(price) OVER (PARTITION BY customer ORDER BY id)"
    "  AS running FROM orders);"
    "PRAGMA integrity_check;";

static int print_row(void* context, int count, char** values, char** names) {
  for (int i = 0; i < count; i++) printf("%s%c", values[i], i + 1 < count ? ' ' : '\n');
  return 0;
}

static int insert_orders(sqlite3* database) {
  sqlite3_stmt* insert;
  int status =
      sqlite3_prepare_v2(database, "INSERT INTO orders VALUES(NULL, ?, ?, ?)", -1, &insert, NULL);
  for (unsigned i = 0; i < kOrders && status == SQLITE_OK; i++) {
    char note[16];
    sqlite3_snprintf(sizeof note, note, "%x", i * 2654435761u);
    sqlite3_bind_int(insert, 1, i * 31 % kCustomers);
    sqlite3_bind_double(insert, 2, i * 7919 % 1013 / 4.0);
    sqlite3_bind_text(insert, 3, note, -1, SQLITE_TRANSIENT);
    sqlite3_step(insert);
    status = sqlite3_reset(insert);
  }
  sqlite3_finalize(insert);
  return status;
}

int main(void) {
  sqlite3* database;
  const int failed = sqlite3_open(":memory:", &database) ||
                     sqlite3_exec(database, kSchema, NULL, NULL, NULL) || insert_orders(database) ||
                     sqlite3_exec(database, kQueries, print_row, NULL, NULL);
  if (failed) puts(sqlite3_errmsg(database));
  sqlite3_close(database);
  return failed;
}
