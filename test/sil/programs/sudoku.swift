struct Board {
  var cells: [[Int]]
  func allows(_ digit: Int, _ row: Int, _ column: Int) -> Bool {
    for index in 0..<4 where cells[row][index] == digit || cells[index][column] == digit { return false }
    for r in row / 2 * 2..<row / 2 * 2 + 2 {
      for c in column / 2 * 2..<column / 2 * 2 + 2 where cells[r][c] == digit { return false }
    }
    return true
  }
  mutating func solve(from position: Int = 0) -> Bool {
    if position == 16 { return true }
    let (row, column) = position.quotientAndRemainder(dividingBy: 4)
    if cells[row][column] != 0 { return solve(from: position + 1) }
    for digit in 1...4 where allows(digit, row, column) {
      cells[row][column] = digit
      if solve(from: position + 1) { return true }
    }
    cells[row][column] = 0
    return false
  }
}
var board = Board(cells: [[0, 0, 3, 0], [3, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 2]])
print(board.solve(), board.cells)
