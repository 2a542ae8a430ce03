CREATE TABLE customers (
  id INTEGER PRIMARY KEY,
  email TEXT NOT NULL UNIQUE COLLATE NOCASE
);

CREATE TABLE orders (
  id TEXT PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers ON DELETE CASCADE,
  item TEXT NOT NULL,
  total REAL NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('processing', 'shipped', 'delivered', 'cancelled')),
  -- A count, not a date, so that the tasks mean the same on any day.
  days_since_delivery INTEGER,
  final_sale INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE refunds (
  id INTEGER PRIMARY KEY,
  order_id TEXT NOT NULL REFERENCES orders ON DELETE CASCADE,
  amount REAL NOT NULL CHECK (amount > 0),
  created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

INSERT INTO customers VALUES
  (1, 'ada@example.com'),
  (2, 'ben@example.com'),
  (3, 'cleo@example.com'),
  (4, 'dev@example.com'),
  (5, 'eva@example.com');

INSERT INTO orders VALUES
  ('A-1', 1, 'Teapot', 40, 'delivered', 3, 0),
  ('A-2', 1, 'Desk lamp', 64.5, 'delivered', 12, 0),
  ('A-3', 1, 'Wool blanket', 89, 'processing', NULL, 0),
  ('A-4', 1, 'Espresso machine', 500, 'delivered', 6, 0),
  ('B-1', 2, 'Running shoes', 120, 'delivered', 8, 0),
  ('B-2', 2, 'Rain jacket', 150, 'shipped', NULL, 0),
  ('B-3', 2, 'Road bike', 1450, 'delivered', 2, 0),
  ('B-4', 2, 'Water bottle', 18, 'delivered', 30, 0),
  ('C-1', 3, 'Headphones', 199.99, 'delivered', 5, 0),
  ('C-2', 3, 'Keyboard', 75, 'delivered', 31, 0),
  ('C-3', 3, 'Gift card', 50, 'delivered', 1, 1),
  ('C-4', 3, 'Monitor stand', 45, 'processing', NULL, 0),
  ('D-1', 4, 'Dinner plates', 96, 'delivered', 10, 0),
  ('D-2', 4, 'Frying pan', 55, 'delivered', 14, 0),
  ('D-3', 4, 'Knife set', 130, 'delivered', 9, 0),
  ('E-1', 5, 'Backpack', 70, 'delivered', 4, 0),
  ('E-2', 5, 'Notebook', 12.5, 'delivered', 20, 0),
  ('E-3', 5, 'Umbrella', 25, 'cancelled', NULL, 0);

INSERT INTO refunds VALUES
  (1, 'D-2', 55, '2025-03-02 09:15:00'),
  (2, 'D-3', 30, '2025-03-04 16:40:00');
