final class Report {
  let rows: [Int]
  lazy var total: Int = { print("summing"); return rows.reduce(0, +) }()
  lazy var title: String = "report of \(rows.count)"
  init(_ rows: [Int]) { self.rows = rows }
}
struct Settings {
  lazy var path: String = { print("resolving"); return "/etc" }()
}
func show(_ report: Report) -> Int { report.total + report.total + report.title.count + report.title.count }
let report = Report([1, 2, 3])
print(show(report))
report.total = 1
print(show(report))
var settings = Settings()
print(settings.path, settings.path)
