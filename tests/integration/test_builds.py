"""The user's properties, configuration, frameworks and runtimes."""
import re

from repository import InRepository, errors_of, kernel, project
from support import needs

DIVISION = [("division", "Kernel:Scale")]


def dividing_if(symbol):
    return f"#if {symbol}\n{kernel('/')}#else\n{kernel()}#endif\n"


@needs("dotnet")
class Builds(InRepository):
    def test_properties_and_the_configuration_come_from_the_command_line_or_the_policy(self):
        self.write("Lib/Lib.csproj", project("""<Optimize>true</Optimize>
            <DefineConstants Condition="'$(Flavour) $(Configuration)' == 'a b Ship'">SHIPPED</DefineConstants>"""))
        self.commit()
        self.write("Lib/Kernel.cs", dividing_if("SHIPPED"))
        self.assertEqual(errors_of(self.report_of("compare", "main", "-p:Flavour=a b", "--configuration", "Ship")),
                         DIVISION)
        self.write("jitgate.toml", '[record]\nconfiguration = "Ship"\nproperties = ["Flavour=a b"]')
        self.assertEqual(errors_of(self.report_of("compare", "main")), DIVISION)
        self.assertEqual(errors_of(self.report_of("compare", "main", "-p:Flavour=other")), [])
        self.assertIn("NAME=VALUE", self.refusal_of("compare", "main", "-p:Flavour"))

    def test_a_named_framework_is_the_only_one_restored(self):
        self.write("Lib/Lib.csproj", project(frameworks="net9.0;net10.0", items="""<PackageReference
            Condition="'$(TargetFramework)' == 'net9.0'" Include="Not.In.Any.Feed" Version="1.0.0"/>"""))
        self.write("nuget.config", "<configuration><packageSources><clear/></packageSources></configuration>")
        self.commit()
        self.write("Lib/Kernel.cs", kernel("/"))
        self.assertIn("NU1100", self.refusal_of("compare", "main"))
        self.assertEqual(errors_of(self.report_of("compare", "main", "-f", "net10.0")), DIVISION)

    def test_an_old_commit_whose_sdk_is_gone_is_built_with_the_working_trees(self):
        self.write("global.json", '{"sdk": {"version": "5.0.100"}}')
        self.commit()
        self.write("Lib/Kernel.cs", kernel("/"))
        self.assertIn("5.0.100", self.refusal_of("compare", "main"))
        (self.repository / "global.json").unlink()
        self.assertEqual(errors_of(self.report_of("compare", "main")), DIVISION)
        self.assertIn("asks for the SDK 5.0.100, which is not installed", self.done.stdout)

    def test_a_filter_takes_a_name_as_reports_spell_it_and_an_async_method_with_its_body(self):
        def library(operator):
            self.write("Lib/Kernel.cs", f"""using System.Threading.Tasks; public static class Kernel {{
                public static async Task Scale(uint[] all, uint by) {{
                    await Task.Yield(); for (int i = 0; i < all.Length; i++) all[i] {operator}= by; }}
                public static T First<T>(T[] all) => all[0];
                public static int Call<T>(System.Func<T, int> one) => 1;
                public static int Call<T>(System.Func<T, T, int> two) => 2; }}""")
        library("*")
        self.commit()
        library("/")
        for name in ("Kernel.Scale", "Kernel.Scale (state machine)"):
            self.assertIn("division  Kernel.Scale (state machine)", self.jitgate("compare", "--filter", name).stdout)
        self.assertIn("Lib: 1 method", self.jitgate("show", "Lib", "--filter", "Kernel.First<int>(int[])").stdout)
        overloads = self.jitgate("show", "Lib", "--filter", "Kernel.Call", "--all").stdout
        self.assertEqual({(signature.count(","), line) for signature, line in
                          re.findall(r"Call<\w+>(.*)\n.*Kernel.cs:(\d)", overloads)}, {(1, "5"), (2, "6")})

    def test_a_retargeting_is_compared_before_it_is_made(self):
        self.write("Lib/Lib.csproj", project(frameworks="net8.0"))
        self.write("Lib/Kernel.cs", dividing_if("NET10_0_OR_GREATER"))
        report = self.report_of("compare", "--base-framework", "net8.0", "--diff-framework", "net10.0")
        self.assertEqual(errors_of(report), DIVISION)
        self.assertIn("Both frameworks ran on one runtime", self.done.stdout)

    def test_a_runtime_that_is_not_installed_is_fetched_once(self):
        self.write("Lib/Lib.csproj", project(frameworks="net8.0"))
        for is_first in (True, False):
            report = self.report_of("compare", "--base-runtime", 8, "--diff-runtime", 10)
            self.assertRegex("\n".join(report["notices"]), r"\.NET 8\.0 against \.NET 10\.0")
            self.assertLessEqual(self.done.stderr.count("fetching .NET 8."), is_first)
        self.assertRegex(self.refusal_of("compare", "--base-runtime", "8.0.999"), r"the nearest are 8\.0\.")

    def test_show_builds_a_project_and_prints_a_method_at_any_level(self):
        for level, instruction in (("avx2", r"imul +e"), ("arm64", r"mul +w")):
            code = self.jitgate("show", "Lib", "--filter", "Kernel.Scale", "--code", "--isa", level).stdout
            self.assertRegex(code, rf"(?s)cycles.*all\[i\] \*= by;.*{instruction}")
        self.assertIn("the nearest is Kernel.Scale", self.refusal_of("show", "Lib", "--filter", "Kernel.Scael"))
        self.assertEqual(self.git("status", "--porcelain", "--ignored"), "")
