orders:
  - { id: A, pickup: { x: 3, y: 0 }, dropoff: { x: 3, y: 4 } }
  - { id: B, pickup: { x: 2, y: 1 }, dropoff: { x: 2, y: 3 } }
  - { id: C, pickup: { x: 1, y: 3 }, dropoff: { x: 1, y: 0 } }
