from ncutui.readers import open_report
from ncutui.screens.exploration import Exploration
from ncutui.session.workspace import Workspace
from support import sample


def test_a_new_workspace_is_noticed_though_it_has_as_many_rows():
    report = open_report(sample("basic"))
    exploration = Exploration(Workspace())
    for _ in range(2):
        exploration.workspace = Workspace([report])
        exploration.workspace.read_all()
        exploration.take_new_rows()
        assert exploration.rows[0] is exploration.workspace.rows[0]
