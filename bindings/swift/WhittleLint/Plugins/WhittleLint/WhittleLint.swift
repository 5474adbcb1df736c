import Foundation
import PackagePlugin

/// `swift package whittle-lint`: runs `whittle sil lint` on the package, with the same options.
@main
struct WhittleLint: CommandPlugin {
  func performCommand(context: PluginContext, arguments: [String]) throws {
    guard let whittle = try? context.tool(named: "whittle") else {
      Diagnostics.error("this plug-in needs whittle, which is not on the PATH")
      return
    }
    let process = Process()
    process.executableURL = whittle.url
    process.arguments =
      ["sil", "lint", context.package.directoryURL.path] + defaults(context, arguments) + arguments
    try process.run()
    process.waitUntilExit()
    if process.terminationStatus != 0 { Diagnostics.error("whittle-lint did not pass") }
  }

  private func defaults(_ context: PluginContext, _ arguments: [String]) -> [String] {
    func isGiven(_ names: String...) -> Bool {
      arguments.contains { names.contains(String($0.prefix { $0 != "=" })) }
    }
    var added: [String] = []
    if !isGiven("--scratch-path") {
      added += ["--scratch-path", context.pluginWorkDirectoryURL.path]
    }
    // SwiftPM joins a plug-in's two streams, so progress would end up inside the report.
    let writesFile = isGiven("-o", "--output") && !arguments.contains("-")
    if isGiven("--json", "--sarif") && !writesFile && !isGiven("-q", "--quiet") {
      added.append("--quiet")
    }
    return added
  }
}
