from io import BytesIO
from uuid import UUID

from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from assessments.common import access
from assessments.common.editing.turns import in_turn
from assessments.machines.kits import services
from assessments.machines.kits.forms import KitForm
from assessments.models import Assessment
from assessments.scoring.case import Case
from perfclinic.measuring.kit.kit import Kit, suggested_choices
from perfclinic.measuring.kit.options import OptionError


@require_http_methods(["GET", "HEAD", "POST"])
@in_turn(Assessment)
def kit(request: HttpRequest, assessment_id: UUID) -> HttpResponseBase:
    case = Case(assessment := access.editable(request, assessment_id))
    form = KitForm(request.POST if request.method == "POST" else suggested_choices(case.inputs))
    planned = _planned(case, form)
    if planned and planned.jobs and "download" in request.POST:
        content = services.hand_out(assessment, access.signed_in(request), planned)
        return FileResponse(BytesIO(content), as_attachment=True, filename=f"{planned.name}.zip")
    files = planned.files.items() if planned else ()
    context = {
        "assessment": assessment,
        "form": form,
        "kit": planned,
        "owners_files": [(name, text) for name, text in files if name.startswith("owner/")],
        "scripts": [(name, text) for name, text in files if name.endswith((".sh", ".awk"))],
    }
    return render(request, "kits/kit.html", context)


def _planned(case: Case, form: KitForm) -> Kit | None:
    try:
        return services.next_kit(case, form.cleaned_data) if form.is_valid() else None
    except OptionError as error:
        form.add_error(error.option, error.fault)
        return None
